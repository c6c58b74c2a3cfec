// What a launch costs beyond its arithmetic: Jacobi steps on a small grid, one call each, against
// the same steps as plain loops.
#include <hpcweave/sgrid.hpp>

#include "../baselines/workload.hpp"

using namespace hpcweave::sgrid;

int main(int argc, char** argv) {
  Index n = 16, steps = 500'000;
  parse_options(argc, argv, {{"n", n, "cells along a side"}, {"steps", steps, "Jacobi steps"}});

  Grid<2> grid({n, n});
  Field u(grid, "u", dirichlet(workload::boundary));
  u.fill([](Cell c) { return workload::initial(c.i, c.j); });
  const Index pitch = n + 2;
  std::vector<double> old(pitch * pitch, workload::boundary), next = old;
  for (Index y = 0; y < n; ++y)
    for (Index x = 0; x < n; ++x) old[(y + 1) * pitch + x + 1] = workload::initial(x, y);

  const double start = workload::now();
  for (Index step = 0; step < steps; ++step)
    u.update(
        [](auto u) { return workload::update(u(0, 0), u(1, 0), u(-1, 0), u(0, 1), u(0, -1)); });
  const double middle = workload::now();
  for (Index step = 0; step < steps; ++step, old.swap(next))
    for (Index y = 1; y <= n; ++y)
      for (Index at = y * pitch + 1; at <= y * pitch + n; ++at)
        next[at] =
            workload::update(old[at], old[at + 1], old[at - 1], old[at + pitch], old[at - pitch]);
  const double end = workload::now();

  const double unit = 1e6 / double(steps);
  std::printf("launch %.3f plain %.3f\n", unit * (middle - start), unit * (end - middle));
  return u.at(0, 0) == old[pitch + 1] ? 0 : 1;
}
