// What pairs cost beyond open sides, among mixed sizes, and in boxes that lean or change. Each
// figure is a time over that of the plain case.
#include <hpcweave/particle.hpp>

#include <chrono>
#include <cstdio>

using namespace hpcweave::particle;

namespace {

/// The least of three, each on new particles.
template <int D>
double seconds_of(const Domain<D>& box, const ParticleOptions& options, auto prepare, auto work) {
  double least = INFINITY;
  for (int round = 0; round < 3; ++round) {
    Particles<D> particles(box, options);
    prepare(particles);
    const auto began = std::chrono::steady_clock::now();
    work(particles);
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - began;
    least = std::min(least, time.count());
  }
  return least;
}

template <int D> Vec<D> all(double value) {
  return Vec<D>::from([=](int) { return value; });
}

/// Lists the neighbours, and counts them.
long count_in(const auto& pairs) {
  Sum<long> count;
  for_each(pairs, count, [](auto /*pair*/, auto count) { count += 1; });
  return count.value();
}

/// A lattice that starts at `offset`, and an open box of that `side`.
template <int D> double open_sides(double points, double cutoff, double side, double offset) {
  Domain<D> box{{}, all<D>(side)};
  std::ranges::fill(box.sides, Sides(Condition::open));
  return seconds_of(
      box, {.cutoff = cutoff},
      [=](Particles<D>& gas) { gas.add_lattice(all<D>(offset), all<D>(offset + points), 1); },
      [](Particles<D>& gas) { count_in(gas.pairs()); });
}

/// One grain in 10,000 has that diameter, and the rest 1.1.
double sizes(double diameter, bool by_size) {
  std::optional<Attribute<double>> radius;
  return seconds_of(
      Domain<3>{{}, all<3>(64)}, {.cutoff = diameter},
      [&](Particles<3>& grains) {
        grains.add_lattice({}, all<3>(64), 1);
        radius.emplace(grains, "radius");
        radius->fill([=](Id id) { return id % 10'007 == 0 ? diameter / 2 : 0.55; });
      },
      [&](Particles<3>& grains) {
        for (int step = 0; step < 10; ++step)
          by_size ? count_in(grains.pairs(*radius)) : count_in(grains.pairs());
      });
}

/// Fifty steps of a warm Lennard-Jones liquid, before each of which `change` may alter the box.
double liquid(double tilt, void (*change)(Domain<3>&)) {
  constexpr double side = 32 * 1.058, dt = 0.005;
  Domain<3> box{{}, all<3>(side)};
  box.tilt[1][0] = box.tilt[2][0] = box.tilt[2][1] = tilt * side;
  return seconds_of(
      box, {.cutoff = 2.5}, [](Particles<3>& atoms) { atoms.add_lattice({}, all<3>(side), 1.058); },
      [&](Particles<3>& atoms) {
        Attribute<Vec3> v(atoms, "velocity");
        v.fill([](Id id) {
          Random random(1, id);
          return Vec3::from([&](int) { return random.uniform(-2, 2); });
        });
        for (int step = 0; step < 50; ++step) {
          if (Domain<3> next = atoms.domain(); change != nullptr) change(next), atoms.deform(next);
          for_each(atoms.pairs(), write(v), [](Pair<3> pair, Vec3& v) {
            const double s2 = 1 / pair.r2, s6 = s2 * s2 * s2;
            v += dt * 48 * s6 * (s6 - 0.5) * s2 * pair.r;
          });
          for_each(atoms, write(atoms.position()), v, [](Vec3& x, Vec3 v) { x += dt * v; });
        }
      });
}

} // namespace

int main(int /*argc*/, char** argv) {
  if (const std::string mode = argv[1]; mode == "open") {
    const double flat = open_sides<2>(400, 1.5, 400, 0), solid = open_sides<3>(48, 2.4, 48, 0);
    std::printf("spilt2 %.3f spilt3 %.3f ", open_sides<2>(400, 1.5, 10, 0) / flat,
                open_sides<3>(48, 2.4, 10, 0) / solid);
    std::printf("flown2 %.3f flown3 %.3f\n", open_sides<2>(400, 1.5, 400, 1e6 + 130) / flat,
                open_sides<3>(48, 2.4, 48, 1e6) / solid);
  } else if (mode == "sizes") {
    const double alike = sizes(1.1, false);
    std::printf("five %.3f ten %.3f largest %.3f\n", sizes(5.5, true) / alike,
                sizes(11, true) / alike, sizes(5.5, false) / alike);
  } else {
    const double plain = liquid(0, nullptr);
    std::printf("triclinic %.3f squeezed %.3f sheared %.3f\n", liquid(0.25, nullptr) / plain,
                liquid(0, [](Domain<3>& box) { box.upper *= 0.9999; }) / plain,
                liquid(0, [](Domain<3>& box) { box.tilt[1][0] += 0.02; }) / plain);
  }
}
