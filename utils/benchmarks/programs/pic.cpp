// The workload of baselines/plasma.hpp.
#include <hpcweave/coupling.hpp>

#include "../baselines/plasma.hpp"

using namespace hpcweave::coupling;
using plasma::dt;

int main(int argc, char** argv) {
  Index n = 512, side = 3163, steps = 60;
  parse_options(argc, argv,
                {{"n", n, "cells along a side"},
                 {"side", side, "the square root of the number of particles"},
                 {"steps", steps, "time steps"}});

  const Grid<2> grid({n, n});
  Field rho(grid, "rho", Centring::node, periodic()), phi(grid, "phi", Centring::node, periodic());
  Field<Vec2, 2> e(grid, "e", Centring::node, periodic());
  Particles<2> ions(over(grid));
  Attribute<Vec2> v(ions, "velocity");
  ions.add_lattice(ions.domain().lower, ions.domain().upper, double(n) / double(side));
  const double charge = double(n * n) / double(ions.size());

  rho.fill(-1.0);
  for_each(ions, ions.id(), write(ions.position()), write(v), deposit(rho),
           [=](Id id, Vec2& x, Vec2& v, double& rho) {
             const auto start = plasma::initial(id - 1, n);
             x = {start[0], start[1]};
             v = {start[2], start[3]};
             rho += charge;
           });

  const double start = workload::now();
  for (Index step = 0; step < steps; ++step) {
    for (int sweep = 0; sweep < plasma::sweeps; ++sweep)
      for_each(phi.all(), phi, rho, write(phi), [](auto phi, double rho, double& next) {
        next = plasma::relaxed(rho, phi(1, 0), phi(-1, 0), phi(0, 1), phi(0, -1));
      });
    for_each(e.all(), phi, write(e), [](auto phi, Vec2& e) {
      e = 0.5 * Vec2{phi(-1, 0) - phi(1, 0), phi(0, -1) - phi(0, 1)};
    });
    rho.fill(-1.0);
    for_each(ions, write(ions.position()), write(v), interpolate(e), deposit(rho),
             [=](Vec2& x, Vec2& v, Vec2 e, double& rho) {
               v += dt * e;
               x += dt * v;
               rho += charge;
             });
  }
  const double seconds = workload::now() - start;

  Sum<double> energy;
  for_each(rho.all(), rho, phi, energy,
           [](double rho, double phi, auto energy) { energy += rho * phi; });
  plasma::report(ions.size(), steps, seconds, energy.value());
}
