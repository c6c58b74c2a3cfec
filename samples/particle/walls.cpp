// The paper's Particle benchmark: one layer of particles in three dimensions, evenly placed among
// fixed wall particles, pushing each other apart by a weight function of their distance.
#include <hpcweave/particle.hpp>

#include <chrono>
#include <cstdio>

using namespace hpcweave::particle;

int main(int argc, char** argv) {
  long n = 256, steps = 100;
  parse_options(argc, argv,
                {{"n", n, "particles along a side", at_least(1)},
                 {"steps", steps, "time steps", at_least(0)}});
  constexpr double radius = 3.1, dt = 0.01;

  const Domain<3> tray{
      {0, 0, 0}, {double(n), double(n), 1}, {Condition::wall, Condition::wall, Condition::open}};
  Particles<3> particles(tray, {.cutoff = radius, .wall_spacing = 1});
  Attribute<Vec3> v(particles, "velocity"), a(particles, "acceleration");
  particles.add_lattice(tray.lower, tray.upper, 1);
  for_each(particles, particles.id(), write(v), [](Id id, Vec3& v) {
    v = {double(id * 7 % 101 - 50) / 1000, double(id * 13 % 103 - 51) / 1000, 0};
  });

  const auto began = std::chrono::steady_clock::now();
  for (long step = 0; step < steps; ++step) {
    for_each(particles.pairs(), from_zero(a), [](Pair<3> pair, Vec3& a) {
      const double r = std::sqrt(pair.r2), weight = radius / r - 1;
      a += weight / r * pair.r;
    });
    for_each(particles, write(particles.position()), write(v), a, [](Vec3& x, Vec3& v, Vec3 a) {
      v += dt * a;
      x += dt * v;
    });
  }
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - began;

  Sum<double> kinetic;
  for_each(particles, v, kinetic, [](Vec3 v, auto kinetic) { kinetic += 0.5 * dot(v, v); });
  std::printf("kinetic %.9e\nseconds %.6f\n", kinetic.value(), time.count());
}
