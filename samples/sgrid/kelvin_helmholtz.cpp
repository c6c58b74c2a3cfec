// A shear layer between two walls rolls up (Kelvin and Helmholtz). Euler's equations by finite
// volumes, to second order: limited slopes, the HLLC flux, and the midpoint rule.
#include <hpcweave/sgrid.hpp>

#include <cmath>
#include <cstdio>
#include <numbers>

using namespace hpcweave::sgrid;

// The streams move at -1 and 1, in a layer u = tanh(y). The box holds its fastest-growing wave.
constexpr double heat_ratio = 1.4, mach = 0.5, wavenumber = 0.4, courant = 0.8;
constexpr double side = 2 * std::numbers::pi / wavenumber;

/// Mass, momentum along x and y, energy and dye: per volume, or as fluxes.
using Amounts = Vec<5>;

struct Gas {
  double rho, u, v, p, dye;

  static Gas of(Amounts q) {
    const double rho = q[0], u = q[1] / rho, v = q[2] / rho;
    return {rho, u, v, (heat_ratio - 1) * (q[3] - rho * (u * u + v * v) / 2), q[4] / rho};
  }
  double energy() const { return p / (heat_ratio - 1) + rho * (u * u + v * v) / 2; }
  double sound() const { return std::sqrt(heat_ratio * p / rho); }
  Amounts amounts() const { return {rho, rho * u, rho * v, energy(), rho * dye}; }
  /// Along x.
  Amounts flux() const { return u * amounts() + Amounts{0, p, 0, p * u, 0}; }
};

// With x and y exchanged, what is written for x serves y.
Gas turned(Gas g) { return {g.rho, g.v, g.u, g.p, g.dye}; }
Amounts turned(Amounts q) { return {q[0], q[2], q[1], q[3], q[4]}; }

/// The gas of a cell on its face towards `ahead`, by van Leer's monotonised central slope.
Gas on_face(Gas behind, Gas cell, Gas ahead) {
  const auto of = [&](double Gas::* q) {
    const double a = cell.*q - behind.*q, b = ahead.*q - cell.*q;
    const double steepest = 2 * std::min(std::abs(a), std::abs(b));
    const double slope = std::min(std::max((a + b) / 2, -steepest), steepest);
    return cell.*q + (a * b > 0 ? slope / 2 : 0);
  };
  return {of(&Gas::rho), of(&Gas::u), of(&Gas::v), of(&Gas::p), of(&Gas::dye)};
}

/// The gas between its outer wave, of speed `s`, and the contact.
Amounts star(Gas g, double s, double contact) {
  const double inflow = g.rho * (s - g.u);
  const double energy = g.energy() / g.rho + (contact - g.u) * (contact + g.p / inflow);
  return inflow / (s - contact) * Amounts{1, contact, g.v, energy, g.dye};
}

/// The flux along x of Toro, Spruce and Speares. It keeps a contact, and so the layer, sharp.
Amounts hllc(Gas l, Gas r) {
  const double slowest = std::min(l.u - l.sound(), r.u - r.sound());
  const double fastest = std::max(l.u + l.sound(), r.u + r.sound());
  const double into_l = l.rho * (slowest - l.u), into_r = r.rho * (fastest - r.u);
  const double contact = (r.p - l.p + into_l * l.u - into_r * r.u) / (into_l - into_r);

  const Gas upwind = contact >= 0 ? l : r;
  const double s = contact >= 0 ? slowest : fastest;
  const double crossing = contact >= 0 ? std::min(s, 0.0) : std::max(s, 0.0);
  return upwind.flux() + crossing * (star(upwind, s, contact) - upwind.amounts());
}

/// Through the face between the middle two of four cells in a row.
Amounts face_flux(Gas a, Gas b, Gas c, Gas d) { return hllc(on_face(a, b, c), on_face(d, c, b)); }

/// The layer, with a faint wave that has no divergence.
Gas initial(double x, double y) {
  const double wave = 1e-6 / std::cosh(y), phase = wavenumber * x;
  return {.rho = 1,
          .u = std::tanh(y) * (1 - wave * std::cos(phase)),
          .v = wavenumber * wave * std::sin(phase),
          .p = 1 / (heat_ratio * mach * mach),
          .dye = y > 0 ? 1.0 : 0.0};
}

int main(int argc, char** argv) {
  Index n = 128, block = 0;
  double end_time = 130;
  parse_options(
      argc, argv,
      {{"n", n, "cells along a side", at_least(2)},
       {"block", block, "cells along a side of a block; 0 leaves that to the grid"},
       {"time", end_time, "when to stop; the wave is linear until about 70", positive()}});

  Grid<2> grid({n, n}, {.size = {side, side}, .origin = {0, -side / 2}, .block = {block, block}});
  const double h = grid.spacing(0);
  Field<Amounts, 2> q(grid, "amounts");
  Field<Amounts, 2> f(grid, "x flux", Centring::x_face), g(grid, "y flux", Centring::y_face);
  Field<Gas, 2> gas(grid, "gas", periodic());
  gas.set_boundary(Side::bottom | Side::top, mirrored(Gas{1, 1, -1, 1, 1}));
  gas.fill([](Cell c) { return initial(c.x, c.y); });
  for_each(grid.cells(), gas, write(q), [](Gas gas, Amounts& q) { q = gas.amounts(); });

  const auto find_fluxes = [&] {
    for_each(f.all(), gas, write(f),
             [](auto w, Amounts& f) { f = face_flux(w(-2, 0), w(-1, 0), w(0, 0), w(1, 0)); });
    for_each(g.all(), gas, write(g), [](auto w, Amounts& g) {
      g = turned(face_flux(turned(w(0, -2)), turned(w(0, -1)), turned(w(0, 0)), turned(w(0, 1))));
    });
  };
  const auto rate = [h](auto f, auto g) { return (f(0, 0) - f(1, 0) + g(0, 0) - g(0, 1)) / h; };

  double time = 0;
  Progress line(end_time);
  // Returns the size of the wave at that time.
  const auto run_until = [&](double stop) {
    while (line.at(time) < stop) {
      Max<double> speed;
      for_each(grid.cells(), gas, speed, [](Gas w, auto speed) {
        speed.offer(std::abs(w.u) + std::abs(w.v) + 2 * w.sound());
      });
      const double dt = std::min(courant * h / speed.value(), stop - time);
      find_fluxes();
      for_each(grid.cells(), q, f, g, write(gas), [=](Amounts q, auto f, auto g, Gas& midway) {
        midway = Gas::of(q + dt / 2 * rate(f, g));
      });
      find_fluxes();
      for_each(grid.cells(), f, g, write(q), write(gas), [=](auto f, auto g, Amounts& q, Gas& gas) {
        q += dt * rate(f, g);
        gas = Gas::of(q);
      });
      time += dt;
    }
    Sum<double> squares;
    for_each(grid.cells(), gas, squares, [](Gas w, auto squares) { squares += w.v * w.v; });
    return std::sqrt(squares.value());
  };

  // By the first of these times the growing mode has outrun the rest of the initial wave.
  const double late = std::min(end_time, 60.0), early = 0.75 * late;
  const double before = run_until(early), after = run_until(late);
  std::printf("growth %.17g\n", std::log(after / before) / (late - early));
  run_until(end_time);

  Field dye(grid, "dye");
  for_each(grid.cells(), gas, write(dye), [](Gas w, double& dye) { dye = w.dye; });
  write_png("kelvin_helmholtz.png", dye, {.low = 0, .high = 1});
}
