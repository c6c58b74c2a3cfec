// The wave equation in a periodic cube, to eighth order in space and second in time. Prints the
// largest error against the exact solution, a plane wave.
#include <hpcweave/sgrid.hpp>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <numbers>

using namespace hpcweave::sgrid;

double exact(Cell c, double time) {
  return std::sin(2 * std::numbers::pi * (c.x - c.y + 2 * c.z - std::sqrt(6.0) * time));
}

// Times the square of the spacing.
double laplacian(Stencil<double, 3> u) {
  const auto around = [&](int r) {
    return (u(r, 0, 0) + u(-r, 0, 0)) + (u(0, r, 0) + u(0, -r, 0)) + (u(0, 0, r) + u(0, 0, -r));
  };
  return -205.0 / 24 * u(0, 0, 0) + 8.0 / 5 * around(1) - 1.0 / 5 * around(2) +
         8.0 / 315 * around(3) - 1.0 / 560 * around(4);
}

int main(int argc, char** argv) {
  Index n = 64, steps = 100;
  double courant = 0.4;
  std::string out;
  parse_options(argc, argv,
                {{"n", n, "cells along a side"},
                 {"steps", steps, "leapfrog steps", at_least(0)},
                 {"courant", courant, "time step over spacing; stable up to 0.45", positive()},
                 {"out", out, "write the final wave to this series"}});
  std::optional<Series> series;
  if (!out.empty()) series.emplace(out);

  Grid<3> grid({n, n, n}, {.size = {1, 1, 1}});
  const double dt = courant * grid.spacing(0), end_time = double(steps) * dt;
  Field u(grid, "u", periodic()), previous(grid, "previous");
  u.fill([](Cell c) { return exact(c, 0); });
  previous.fill([=](Cell c) { return exact(c, -dt); });

  const auto start = std::chrono::steady_clock::now();
  for ([[maybe_unused]] Index step : progress(steps)) {
    for_each(grid.cells(), u, write(previous), [=](auto u, double& other) {
      other = 2 * u - other + courant * courant * laplacian(u);
    });
    swap(u, previous);
  }
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  if (series) series->write(end_time, u);

  Max<double> error;
  Sum<unsigned long> checksum;
  for_each(grid.cells(), u, grid.cell(), error, checksum,
           [=](double u, Cell c, auto error, auto checksum) {
             error.offer(std::abs(u - exact(c, end_time)));
             checksum += std::bit_cast<unsigned long>(u) * (2 * ((c.k * n + c.j) * n + c.i) + 1);
           });
  std::printf("error %.17g glups %.3f checksum %016lx\n", error.value(),
              1e-9 * double(grid.cells().size() * steps) / time.count(), checksum.value());
}
