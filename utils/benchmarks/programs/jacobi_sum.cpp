// The Jacobi workload, one for_each a step, with or without a sum of the squared changes.
#include <hpcweave/sgrid.hpp>

#include "../baselines/workload.hpp"

using namespace hpcweave::sgrid;

double relaxed(Stencil<double, 2> u) {
  return workload::update(u(0, 0), u(1, 0), u(-1, 0), u(0, 1), u(0, -1));
}

int main(int argc, char** argv) {
  Index n = 4096, steps = 32, block = 0;
  bool sums = false;
  parse_options(argc, argv,
                {{"n", n, "cells along a side"},
                 {"steps", steps, "Jacobi steps"},
                 {"block", block, "cells along a block's side; 0 leaves that to the grid"},
                 {"sum", sums, "sum the squared changes in every step"}});

  Grid<2> grid({n, n}, {.block = {block, block}});
  Field u(grid, "u", dirichlet(workload::boundary));
  u.fill([](Cell c) { return workload::initial(c.i, c.j); });

  Sum<double> change;
  const auto step = [&] {
    if (!sums)
      return for_each(u.all(), u, write(u), [](auto u, double& next) { next = relaxed(u); });
    for_each(u.all(), u, write(u), change, [](auto u, double& next, auto change) {
      next = relaxed(u);
      change += (next - u) * (next - u);
    });
  };
  step(); // makes room for the ghost rings, which would hide some of the difference
  const double start = workload::now();
  for (Index done = 1; done < steps; ++done) step();
  const double seconds = workload::now() - start;

  Sum<std::uint64_t> checksum;
  for_each(u.all(), u, u.cell(), checksum,
           [n](double u, Cell c, auto checksum) { checksum += workload::digest(c.i, c.j, n, u); });
  std::printf("change %.17g ", change.value());
  workload::report(n, steps - 1, seconds, checksum.value());
}
