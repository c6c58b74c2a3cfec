// A call that cannot be seen into is a warning, and the weave goes on.
// RUN: %diagnose %S/Inputs/concurrent.ah
// RUN: grep -x 0 %t.status && test -e %t.cpp
// RUN: FileCheck %s --check-prefix=NOTE < %t.err

#include "Inputs/blocks.hpp"

#include <functional>

double elsewhere(double x);
[[gnu::const]] double pure_elsewhere(double x);
[[noreturn]] void fail(int id);
double twice(double x) { return 2 * x; }

constexpr auto constant = &twice;

struct Shape {
  virtual ~Shape() = default;
  virtual double area() const = 0;
};
struct Square final : Shape {
  double area() const override { return 1; }
};

void doubts(double (*pointer)(double), const std::function<double(double)>& erased,
            const Shape& shape, const Square& square) {
  for (Block& block : blocks()) {
    double& cell = block.cells[0];
    cell = elsewhere(cell);
    // CHECK: [[@LINE-1]]:[[#]]: warning: cannot check this call inside a kernel: the definition of 'elsewhere' is not visible
    // NOTE-DAG: note: define it in a header, or if it writes nothing shared, mark the statement HPCWEAVE_PARALLEL_SAFE
    cell = pointer(cell); // CHECK: [[@LINE]]:[[#]]: warning: {{.*}} the function behind 'pointer' is not known
    cell = erased(cell); // CHECK: [[@LINE]]:[[#]]: warning: {{.*}} the function behind 'erased' is not known
    cell = shape.area(); // CHECK: [[@LINE]]:[[#]]: warning: {{.*}} 'Shape::area' is virtual

    double (*const known)(double) = twice;
    cell = known(cell) + constant(cell) + pure_elsewhere(cell) + square.area();
    if (cell < 0) fail(block.id);
    HPCWEAVE_PARALLEL_SAFE cell = elsewhere(cell) + pointer(cell) + erased(cell) + shape.area();
  }
}

template <int Depth> int deep() {
  if constexpr (Depth == 0)
    return 0;
  else
    return deep<Depth - 1>(); // CHECK: [[@LINE]]:[[#]]: warning: {{.*}} the calls are too many or too deep
}

void past_the_limit() {
  for (Block& block : blocks()) block.id = deep<300>();
}
