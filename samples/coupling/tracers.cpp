// Tracers in the double gyre: two vortices in a closed box, whose border sways and so mixes them.
// Prints the share of the tracers that end in the other half, and draws where each came from.
#include <hpcweave/coupling.hpp>

#include <cmath>
#include <cstdio>
#include <numbers>

using namespace hpcweave::coupling;
using std::numbers::pi;

double stream_function(double x, double y, double time) {
  const double sway = 0.25 * std::sin(2 * pi * time / 10);
  return 0.1 * std::sin(pi * (sway * x * x + (1 - 2 * sway) * x)) * std::sin(pi * y);
}

int main(int argc, char** argv) {
  Index n = 64;
  double end_time = 15;
  parse_options(argc, argv,
                {{"n", n, "cells along the short side, each with 25 tracers", at_least(2)},
                 {"time", end_time, "when to stop", positive()}});

  const Grid<2> grid({2 * n, n}, {.size = {2, 1}});
  const double h = grid.spacing(0);
  Field psi(grid, "psi", Centring::node);
  Field u(grid, "u", Centring::x_face, neumann()), v(grid, "v", Centring::y_face, neumann());
  const auto set_flow = [&](double time) {
    psi.fill([=](Cell node) { return stream_function(node.x, node.y, time); });
    for_each(u.all(), psi, write(u), [=](auto psi, double& u) { u = (psi(0, 0) - psi(0, 1)) / h; });
    for_each(v.all(), psi, write(v), [=](auto psi, double& v) { v = (psi(1, 0) - psi(0, 0)) / h; });
  };

  Particles<2> tracers(over(grid, {Condition::wall, Condition::wall}));
  Attribute<Vec2>& x = tracers.position();
  Attribute<Vec2> trial(tracers, "trial step");
  Attribute<double> origin(tracers, "origin");
  tracers.add_lattice({0, 0}, {2, 1}, h / 5);
  for_each(tracers, x, write(origin), [](Vec2 x, double& origin) { origin = x[0]; });

  // The midpoint rule.
  const auto steps = Index(std::ceil(end_time / 0.05));
  const double dt = end_time / double(steps);
  for (const Index step : progress(steps)) {
    set_flow(double(step) * dt);
    for_each(tracers, write(x), write(trial), interpolate(u), interpolate(v),
             [=](Vec2& x, Vec2& trial, double u, double v) {
               trial = dt / 2 * Vec2{u, v};
               x += trial;
             });
    set_flow((double(step) + 0.5) * dt);
    for_each(tracers, write(x), trial, interpolate(u), interpolate(v),
             [=](Vec2& x, Vec2 trial, double u, double v) { x += dt * Vec2{u, v} - trial; });
  }

  Sum<Index> crossed;
  for_each(tracers, x, origin, crossed,
           [](Vec2 x, double origin, auto crossed) { crossed += (x[0] < 1) != (origin < 1); });
  std::printf("crossed %.6f\n", double(crossed.value()) / double(tracers.size()));
  write_png("tracers.png", origin, h / 3);
}
