// Grains are poured on a rough table, pile up, and spill over its ends. docs/particle.md explains
// it.
#include <hpcweave/particle.hpp>

#include <cstdio>

using namespace hpcweave::particle;

int main(int argc, char** argv) {
  long steps = 60000;
  parse_options(argc, argv, {{"steps", steps, "time steps", at_least(0)}});
  constexpr double dt = 0.005, stiffness = 2000, damping = 20, friction = 0.6;

  const Domain<2> table{{0, 0}, {60, 25}, {Condition::open, {Condition::wall, Condition::open}}};
  Particles<2> grains(table, {.cutoff = 1.2, .wall_spacing = 1});
  Attribute<Vec2> v(grains, "velocity"), f(grains, "force");
  Attribute<double> radius(grains, "radius", 0.6);

  Series frames("pile");
  Trajectory trajectory("pile.xyz");
  Index spilt = 0;
  for (const Index step : progress(steps)) {
    if (step % 200 == 0) {
      Random random(1, step);
      for (double x = 27; x < 34; x += 2) {
        // Drawn one by one, since compilers differ in the order of a call's arguments.
        const double size = random.uniform(0.45, 0.6), shift = random.uniform(-0.3, 0.3);
        grains.add({{x + shift, 22}}, with(v, {0, -1}), with(radius, size));
      }
      spilt += remove_if(grains, grains.position(), [](Vec2 x) { return x[0] < 0 || x[0] > 60; });
    }

    for_each(
        grains.pairs(), radius, v, from_zero(f), [](Pair<2> pair, auto radius, auto v, Vec2& f) {
          const double r = std::sqrt(pair.r2), overlap = radius.self + radius.other - r;
          if (overlap <= 0) return;
          const Vec2 normal = pair.r / r, tangent{-normal[1], normal[0]};
          const Vec2 drag = damping * (v.other - v.self);
          const double push = std::max(stiffness * overlap + dot(drag, normal), 0.0);
          const double grip = std::clamp(dot(drag, tangent), -friction * push, friction * push);
          f += push * normal + grip * tangent;
        });

    for_each(grains, write(grains.position()), write(v), f, [](Vec2& x, Vec2& v, Vec2 f) {
      v += dt * (f - Vec2{0, 1});
      x += dt * v;
    });

    if ((step + 1) % 2000 == 0) {
      frames.write(double(step + 1) * dt, v, radius);
      trajectory.write(double(step + 1) * dt, grains, v, radius);
    }
  }

  Sum<double> kinetic;
  Max<double> fastest;
  for_each(grains, v, kinetic, fastest, [](Vec2 v, auto kinetic, auto fastest) {
    kinetic += dot(v, v) / 2;
    fastest.offer(norm(v));
  });
  std::printf("grains %ld spilt %ld kinetic %.6f fastest %ld\n", grains.size(), spilt,
              kinetic.value(), fastest.location().x);
  write_png("pile.png", grains.id(), 1);
}
