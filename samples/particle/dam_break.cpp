// A column of water, 1 m wide and 2 m high, collapses in an open tank 4 m long. Weakly compressible
// smoothed-particle hydrodynamics, with Wendland's kernel and Monaghan's artificial viscosity.
#include <hpcweave/particle.hpp>

#include <cstdio>
#include <numbers>

using namespace hpcweave::particle;

int main(int argc, char** argv) {
  long n = 48;
  double end = 1.6;
  std::string picture = "dam_break.png";
  parse_options(argc, argv,
                {{"n", n, "particles across the column", at_least(4)},
                 {"time", end, "seconds to simulate", positive()},
                 {"picture", picture, "where to draw the final speeds"}});

  constexpr double length = 4, height = 2, g = 9.81, rho0 = 1000, viscosity = 0.05;
  const double dx = 1.0 / double(n), h = 1.3 * dx, mass = rho0 * dx * dx;
  const double sound = 10 * std::sqrt(g * height), w0 = 7 / (4 * std::numbers::pi * h * h);
  const long steps = std::lround(std::ceil(end / (0.4 * h / sound)));
  const double dt = end / double(steps);

  // Small blocks let the ranks share the water evenly wherever it goes.
  Particles<2> water({{0, 0}, {length, 3}, {Condition::wall, {Condition::wall, Condition::open}}},
                     {.cutoff = 2 * h, .wall_spacing = dx, .block = 4});
  Attribute<Vec2> v(water, "velocity"), a(water, "acceleration");
  Attribute<double> rho(water, "density", rho0), push(water, "pressure/density^2");
  water.add_lattice({0, 0}, {1, height}, dx);

  const auto advance = [&] {
    for_each(water.pairs(), from_zero(rho), [=](Pair<2> pair, double& rho) {
      const double q = std::sqrt(pair.r2) * (1 / h), t = 1 - q / 2;
      rho += mass * w0 * t * t * t * t * (2 * q + 1);
    });
    for_each(water, write(rho), write(push), [=](double& rho, double& push) {
      rho += mass * w0; // A particle is not its own neighbour.
      push = sound * sound * std::max(rho - rho0, 0.0) / (rho * rho);
    });
    for_each(water.pairs(), v, rho, push, from_zero(a),
             [=](Pair<2> pair, auto v, auto rho, auto push, Vec2& a) {
               const double t = 1 - std::sqrt(pair.r2) * (0.5 / h);
               const double closing = std::max(dot(v.other - v.self, pair.r), 0.0);
               const double drag = 2 * viscosity * sound * h * closing /
                                   ((rho.self + rho.other) * (pair.r2 + 0.01 * h * h));
               // A wall pushes back as hard as it is pushed, and has no friction.
               const double force = push.self + (pair.wall ? push.self : push.other + drag);
               a += 5 * mass * w0 / (h * h) * t * t * t * force * pair.r;
             });
    for_each(water, write(water.position()), write(v), a, [=](Vec2& x, Vec2& v, Vec2 a) {
      v += dt * (a - Vec2{0, g});
      // Spray has no pressure to stop it at a wall.
      const Vec2 next = x + dt * v;
      if (next[0] < 0 || next[0] > length) v[0] = 0;
      if (next[1] < 0) v[1] = 0;
      x += dt * v;
    });
  };

  const auto report = [&](double time) {
    Max<double> front, density;
    Sum<double> energy;
    for_each(water, water.position(), v, rho, front, density, energy,
             [=](Vec2 x, Vec2 v, double rho, auto front, auto density, auto energy) {
               front.offer(x[0]);
               density.offer(rho);
               energy += mass * (dot(v, v) / 2 + g * x[1]);
             });
    std::printf("time %.3f front %.4f density %.2f energy %.3f\n", time, front.value(),
                density.value(), energy.value());
  };

  report(0);
  for (const long step : progress(steps)) {
    advance();
    if (8 * (step + 1) / steps > 8 * step / steps) report(double(step + 1) * dt);
  }

  Attribute<double> speed(water, "speed");
  for_each(water, v, write(speed), [](Vec2 v, double& speed) { speed = norm(v); });
  write_png(picture, speed, 1.3 * dx, {.low = 0});
}
