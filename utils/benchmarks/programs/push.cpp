// Pushes particles that have no cutoff, as baselines/push_plain.cpp does.
#include <hpcweave/particle.hpp>

#include "../baselines/plasma.hpp"

using namespace hpcweave::particle;

int main(int argc, char** argv) {
  constexpr Index n = 512;
  Index side = 1000, steps = 100;
  parse_options(argc, argv,
                {{"side", side, "the square root of the number of particles"},
                 {"steps", steps, "time steps"}});

  Particles<2> dust({{0, 0}, {n, n}}, {});
  Attribute<Vec2> v(dust, "velocity");
  dust.add_lattice({0, 0}, {n, n}, double(n) / double(side));
  for_each(dust, dust.id(), write(dust.position()), write(v), [](Id id, Vec2& x, Vec2& v) {
    const auto start = plasma::initial(id - 1, n);
    x = {start[0], start[1]};
    v = {start[2], start[3]};
  });

  const double start = workload::now();
  for (Index step = 0; step < steps; ++step)
    for_each(dust, write(dust.position()), write(v), [](Vec2& x, Vec2& v) {
      v *= 0.9999;
      x += plasma::dt * v;
    });
  const double seconds = workload::now() - start;

  Sum<double> energy;
  for_each(dust, v, energy, [](Vec2 v, auto energy) { energy += dot(v, v); });
  plasma::report(dust.size(), steps, seconds, energy.value());
}
