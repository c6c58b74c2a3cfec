// A vouch covers the code that carries it, and never a callable that this code is handed.
// RUN: %diagnose %S/Inputs/concurrent.ah
// RUN: grep -x 1 %t.status && not test -e %t.cpp

#include "Inputs/blocks.hpp"

#include <cstdio>
#include <functional>

int global;

HPCWEAVE_PARALLEL_SAFE void declared_safe();
void declared_safe() { ++global; }

void covered(const Field& field, double* slots) {
  for (Block& block : blocks()) {
    field.at(block.id) = 1;
    for (double& cell : field.row(block.id)) cell = 2;
    field.visit([](double& cell) { cell = 3; });
    declared_safe();
    HPCWEAVE_PARALLEL_SAFE slots[block.id] = 4;
    HPCWEAVE_PARALLEL_SAFE { std::printf("%d\n", ++global); }
    HPCWEAVE_PARALLEL_SAFE double& slot = slots[block.id];
    slot = 5;

    double own = 0;
    field.visit([&](double cell) { own += cell; });
    Field::pass_on([](double& sum) { sum = 0; }, own);
  }
  HPCWEAVE_PARALLEL_SAFE for (Block& block : blocks())
    slots[block.id] = 6;
}

struct Counter {
  int count = 0;
  void operator()(double&) { ++count; } // CHECK: [[@LINE]]:[[#]]: error: 'counter' is written
  void apply(double& cell) { cell = ++count; } // CHECK: [[@LINE]]:[[#]]: error: 'counter' is written
};

void count_cell(double&) { ++global; } // CHECK: [[@LINE]]:[[#]]: error: 'global' is written

void not_covered(const Field& field, Counter& counter) {
  double total = 0;
  for (Block& block : blocks()) {
    field.visit(counter);
    field.apply(counter);
    field.visit(count_cell);
    field.visit([&](double cell) { total += cell; }); // CHECK: [[@LINE]]:[[#]]: error: 'total' is written
    Field::pass_on([](double& sum) { sum = 0; }, total); // CHECK: [[@LINE]]:[[#]]: error: 'total' is written
    HPCWEAVE_PARALLEL_SAFE total = 1;
    total = block.id; // CHECK: [[@LINE]]:[[#]]: error: 'total' is written
  }
}

template <class Kernel> HPCWEAVE_PARALLEL_SAFE void vouched_loop(Kernel kernel) {
  for (Block& block : blocks()) ++global, kernel(block);
}

void in_a_vouched_loop(int outer) {
  vouched_loop([](Block& block) { block.id = 0; });
  vouched_loop([&](Block&) { ++outer; }); // CHECK: [[@LINE]]:[[#]]: error: 'outer' is written
}

template <class Rule> std::function<void(double&)> keep(Rule rule) {
  return [rule](double& cell) HPCWEAVE_RUNS_IN_KERNELS { cell = rule(); };
}

void kept_for_later(int outer) {
  keep([&] { return outer; });
  keep([&] { return ++outer; }); // CHECK: [[@LINE]]:[[#]]: error: 'outer' is written
}
