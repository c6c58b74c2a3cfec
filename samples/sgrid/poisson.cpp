// Multigrid for -∇²u = f in the unit cube, with u = 0 on its walls and a rough f, until the
// residual has fallen by 1e-10. The seconds include the solver's set-up.
#include <hpcweave/sgrid/solvers.hpp>

#include <chrono>
#include <cstdio>

using namespace hpcweave::sgrid;

int main(int argc, char** argv) {
  Index n = 128;
  parse_options(argc, argv, {{"n", n, "cells along a side", at_least(1)}});

  const Grid<3> grid({n, n, n}, {.size = {1, 1, 1}});
  Field u(grid, "u", wall(0.0)), f(grid, "f");
  f.fill([](Cell c) { return double((7 * c.i + 13 * c.j + 29 * c.k) % 101) / 101; });

  const auto start = std::chrono::steady_clock::now();
  Multigrid poisson(u);
  const Convergence result = poisson.solve(u, f, {.tolerance = 1e-10});
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  Sum<double> total;
  for_each(grid.cells(), u, total, [](double u, auto total) { total += u; });
  std::printf("mean %.12g cycles %ld seconds %.4f\n", total.value() / double(grid.cells().size()),
              result.iterations, time.count());
}
