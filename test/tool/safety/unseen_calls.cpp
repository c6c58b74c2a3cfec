// Calls that only the whole program explains. Each kind comes with a program that is safe and one
// that is not.
// RUN: %diagnose_program %S/Inputs/concurrent.ah
// RUN: grep -x 1 %t.status
// RUN: FileCheck %s --check-prefix=NOTE < %t.err

#include "Inputs/blocks.hpp"

#include <cmath>
#include <functional>
#include <memory>
#include <system_error>
#include <vector>

int count;

double elsewhere(double x);
[[gnu::const]] double pure_elsewhere(double x);
[[noreturn]] void fail(int id);

void undefined() {
  for (Block& block : blocks()) {
    double& cell = block.cells[0];
    cell = elsewhere(cell);
    // CHECK: [[@LINE-1]]:[[#]]: error: cannot check this call inside a kernel: the definition of 'elsewhere' is not visible
    // NOTE-DAG: note: compile its source with hpcweave-c++ --summary-only, or {{.*}} HPCWEAVE_PARALLEL_SAFE
    cell = pure_elsewhere(cell) + std::tgamma(cell) + j0(cell) + std::cyl_bessel_j(1.0, cell);
    if (cell < 0) fail(block.id);
    HPCWEAVE_PARALLEL_SAFE cell = elsewhere(cell);
  }
}

double twice(double x) { return 2 * x; }
float counted(float x) { return x + float(++count); }
double (*safe_pointers[])(double) = {twice, std::sin, [](double x) { return -x; }};
float (*unsafe_pointer)(float) = counted;

void pointers(int choice, void* opaque) {
  const auto forged = reinterpret_cast<long (*)(long)>(opaque);
  for (Block& block : blocks()) {
    block.cells[0] = safe_pointers[choice](block.cells[0]);
    block.cells[0] = unsafe_pointer(1); // CHECK: [[@LINE]]:[[#]]: error: 'count' is written
    // NOTE-DAG: note: the call leads here
    block.id = forged(1); // CHECK: [[@LINE]]:[[#]]: error: {{.*}} the function behind 'forged' is not known
    HPCWEAVE_PARALLEL_SAFE block.id = forged(1);
  }
}

void wrappers(const Field& field, double scale, int calls) {
  const std::function<double(double)> safe = [&](double x) { return scale * x; };
  const std::function<int()> unsafe = [&] { return ++calls; };
  const std::function<void(double&)> setter = [](double& x) { x = 1; };
  const std::function<void(const double&)> watcher = [](const double&) { ++count; };
  for (Block& block : blocks()) {
    block.cells[0] = safe(block.cells[0]);
    block.id = unsafe(); // CHECK: [[@LINE]]:[[#]]: error: '{{.*}}' is written
    setter(block.cells[0]);
    setter(scale); // CHECK: [[@LINE]]:[[#]]: error: 'scale' is written
    field.visit(setter);
    field.visit(watcher); // CHECK: [[@LINE]]:[[#]]: error: 'count' is written
  }
}

struct Shape {
  virtual ~Shape() = default;
  virtual double area() const = 0;
  virtual double cached_area() const { return area(); }
  virtual void grow() = 0;
};
struct Square : Shape {
  double side = 1;
  mutable double cache = 0;
  double area() const override { return side * side; }
  double cached_area() const override { return cache = area(); }
  void grow() override { side *= 2; }
};

void virtuals(const std::vector<std::unique_ptr<Shape>>& shapes) {
  for (Block& block : blocks()) {
    block.cells[0] = shapes[0]->area();
    block.cells[0] = shapes[0]->cached_area(); // CHECK: [[@LINE]]:[[#]]: error: 'shapes' is written
    shapes[0]->grow(); // CHECK: [[@LINE]]:[[#]]: error: 'shapes' is written
    const std::unique_ptr<Shape> own = std::make_unique<Square>();
    own->grow();
  }
}

struct Counting : std::exception {
  const char* what() const noexcept override { return ++count ? "" : nullptr; }
};

void override_of_the_library(const std::exception& error, const std::error_category& category) {
  for (Block& block : blocks()) {
    block.id = *error.what(); // CHECK: [[@LINE]]:[[#]]: error: 'count' is written
    block.id = *category.name();
  }
}
