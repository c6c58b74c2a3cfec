// A run whose serial variables matter: its time, a rate from a reduction, and a cell that it reads.
// version-1.h5 is its checkpoint after 100 steps with no options, so its kernels must not change.
#include <hpcweave/sgrid.hpp>

#include <cstdio>
#include <cstdlib>

using namespace hpcweave::sgrid;

int main(int argc, char** argv) {
  Index n = 12, steps = 50;
  parse_options(argc, argv, {{"n", n, "cells along a side"}, {"steps", steps, "rounds"}});
  Grid<2> grid({n, n}, {.block = {n / 2, n / 3}});
  Field u(grid, "u", dirichlet([](Cell, double time) { return time; }));
  u.fill([start = std::getenv("OTHER_START") ? 2 : 1](Cell c) { return start * c.x / c.y; });

  double time = 0, probe = 0;
  for (Index step = 0; step < steps; ++step) {
    Max<double> most;
    for_each(u.all(), u, most, [](double u, auto most) { most.offer(u); });
    const double rate = 0.1 + 0.1 / (1 + most.value());
    u.update(
        6, [rate](auto u) { return u + rate * (u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1) - 4 * u); });
    grid.set_time(time += rate);
    probe += u.at(step % n, n / 2);
  }
  std::printf("time %a probe %a\n", time, probe);
}
