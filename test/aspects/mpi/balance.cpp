// Blocks change owner when their cost drifts, and results do not change.
// RUN: hpcweave-c++ --aspects=mpi,omp %s -o %t
// RUN: %layouts '1x1 2x2 3x1' %t | FileCheck %s
#include <hpcweave/sgrid.hpp>

#include <cmath>
#include <cstdio>

using namespace hpcweave::sgrid;

int main() {
  const Grid<1> grid({96}, {.block = {4}});
  Field<double, 1> u(grid, "u", periodic()), idle(grid, "idle");
  u.fill([](Cell cell) { return std::sin(double(cell.i)); });
  idle.fill([](Cell cell) { return double(cell.i); });

  hpcweave::Env& env = grid.state()->env;
  for (const hpcweave::BlockId costly : {0, 18}) {
    const auto cost = [&](hpcweave::BlockId id) { return id / 6 == costly / 6 ? 30.0 : 1.0; };
    for (int step = 0; step < 100; ++step) {
      u.update([](auto u) { return 0.5 * u(-1) + 0.25 * (u(0) + u(17)) + 0.01 * u(0) * u(0); });
      for (const hpcweave::Block* block : env.owned()) env.charge(*block, cost(block->id));
    }
    double first_rank = 0;
    for (hpcweave::BlockId id = 0; id < env.firsts()[1]; ++id) first_rank += cost(id);
    const double mean = (6 * 30.0 + 18) / env.task().count;
    std::printf("%s, u %a, idle %g\n", std::abs(first_rank - mean) <= 15 ? "even" : "uneven",
                u.at(40), idle.at(77));
    // CHECK-COUNT-2: {{^}}even, u {{.*}}, idle 77
  }
}
