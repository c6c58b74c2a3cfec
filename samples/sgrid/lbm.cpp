// Lattice Boltzmann (D3Q19, with one relaxation time) for the flow of Arnold, Beltrami and
// Childress in a periodic cube. That flow solves the Navier-Stokes equations exactly: it keeps its
// shape, and decays at a rate that gives the viscosity.
#include <hpcweave/sgrid.hpp>
#include <hpcweave/vec.hpp>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <numbers>

using namespace hpcweave::sgrid;
using hpcweave::Vec3;

constexpr int directions = 19;
using Populations = std::array<double, directions>;

// To rest, to the six faces of a cell, and to its twelve edges.
constexpr int hop[directions][3] = {{0, 0, 0},   {-1, 0, 0},  {1, 0, 0},   {0, -1, 0}, {0, 1, 0},
                                    {0, 0, -1},  {0, 0, 1},   {0, -1, -1}, {0, -1, 1}, {0, 1, -1},
                                    {0, 1, 1},   {-1, 0, -1}, {-1, 0, 1},  {1, 0, -1}, {1, 0, 1},
                                    {-1, -1, 0}, {-1, 1, 0},  {1, -1, 0},  {1, 1, 0}};
constexpr double weight(int q) { return q == 0 ? 1.0 / 3 : q <= 6 ? 1.0 / 18 : 1.0 / 36; }
constexpr Vec3 speed(int q) { return {double(hop[q][0]), double(hop[q][1]), double(hop[q][2])}; }

struct Fluid {
  double density;
  Vec3 velocity;
};

Fluid moments(const Populations& f) {
  double density = 0;
  Vec3 momentum{};
  for (int q = 0; q < directions; ++q) {
    density += f[q];
    momentum += f[q] * speed(q);
  }
  return {density, momentum / density};
}

Populations equilibrium(Fluid fluid) {
  const double still = 1 - 1.5 * dot(fluid.velocity, fluid.velocity);
  Populations f;
  for (int q = 0; q < directions; ++q) {
    const double along = dot(speed(q), fluid.velocity);
    f[q] = weight(q) * fluid.density * (still + along * (3 + 4.5 * along));
  }
  return f;
}

// The cube has the side 2 pi. By Bernoulli's law, the pressure is low where the flow is fast.
Fluid beltrami(Cell c, double scale) {
  const Vec3 velocity = scale * Vec3{std::sin(c.z) + std::cos(c.y), std::sin(c.x) + std::cos(c.z),
                                     std::sin(c.y) + std::cos(c.x)};
  return {1 - 1.5 * dot(velocity, velocity), velocity};
}

double kinetic_energy(const Field<Populations, 3>& f) {
  Sum<double> energy;
  for_each(f.all(), f, energy, [](Populations f, auto energy) {
    const Fluid fluid = moments(f);
    energy += fluid.density * dot(fluid.velocity, fluid.velocity) / 2;
  });
  return energy.value();
}

int main(int argc, char** argv) {
  Index n = 64, steps = 100;
  double viscosity = 0.05;
  std::string picture;
  parse_options(argc, argv,
                {{"n", n, "cells along a side", at_least(2)},
                 {"steps", steps, "time steps", at_least(2)},
                 {"viscosity", viscosity, "in cells squared per step", positive()},
                 {"picture", picture, "draw the speed in one plane to this PNG file"}});

  const double side = 2 * std::numbers::pi, relaxation = 1 / (3 * viscosity + 0.5);
  Grid<3> grid({n, n, n}, {.size = {side, side, side}});
  Field<Populations, 3> f(grid, "f", periodic());
  f.fill([](Cell c) { return equilibrium(beltrami(c, 0.01)); });

  const auto advance = [&](Index count) {
    f.update(count, [=](auto old) {
      Populations f;
      for (int q = 0; q < directions; ++q) f[q] = old(-hop[q][0], -hop[q][1], -hop[q][2])[q];
      const Populations target = equilibrium(moments(f));
      for (int q = 0; q < directions; ++q) f[q] += relaxation * (target[q] - f[q]);
      return f;
    });
  };

  // The stresses take some steps to build up, so the decay is measured over the second half.
  const auto start = std::chrono::steady_clock::now();
  const Index measured = steps / 2;
  advance(steps - measured);
  const double before = kinetic_energy(f);
  advance(measured);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  const double wavenumber = grid.spacing(0),
               rate = std::log(before / kinetic_energy(f)) / double(measured);

  Field pace(grid, "speed");
  Sum<unsigned long> checksum;
  for_each(grid.cells(), f, grid.cell(), write(pace), checksum,
           [=](Populations f, Cell c, double& pace, auto checksum) {
             pace = norm(moments(f).velocity);
             checksum += std::bit_cast<unsigned long>(pace) * (2 * ((c.k * n + c.j) * n + c.i) + 1);
           });
  if (!picture.empty()) write_png(picture, pace, Plane{2, n / 8});
  std::printf("viscosity %.17g mlups %.2f checksum %016lx\n", rate / (2 * wavenumber * wavenumber),
              1e-6 * double(grid.cells().size() * steps) / time.count(), checksum.value());
}
