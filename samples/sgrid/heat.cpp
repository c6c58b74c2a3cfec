// The heat equation in a cube whose sides are held at 1, with a 7-point stencil.
#include <hpcweave/sgrid.hpp>

#include <bit>
#include <chrono>
#include <cstdio>

using namespace hpcweave::sgrid;

int main(int argc, char** argv) {
  Index n = 64, steps = 100;
  parse_options(argc, argv, {{"n", n, "cells along a side"}, {"steps", steps, "time steps"}});

  Grid<3> grid({n, n, n});
  Field u(grid, "u", dirichlet(1.0));
  u.fill([](Cell c) { return 1.0 + double((7 * c.i + 13 * c.j + 29 * c.k) % 101) / 101.0; });

  const auto start = std::chrono::steady_clock::now();
  for (Index step = 0; step < steps; ++step)
    u.update([](auto u) {
      return 0.4 * u +
             0.1 * (u(1, 0, 0) + u(-1, 0, 0) + u(0, 1, 0) + u(0, -1, 0) + u(0, 0, 1) + u(0, 0, -1));
    });
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  Sum<unsigned long> checksum;
  for_each(u.all(), u, u.cell(), checksum, [n](double u, Cell c, auto checksum) {
    checksum += std::bit_cast<unsigned long>(u) * (2 * ((c.k * n + c.j) * n + c.i) + 1);
  });
  std::printf("glups %.3f checksum %016lx\n", 1e-9 * double(n * n * n * steps) / time.count(),
              checksum.value());
}
