// A melt of bead-spring polymers (Kremer and Grest), in reduced units, from a LAMMPS data file.
#include <hpcweave/particle.hpp>
#include <hpcweave/particle/connections.hpp>
#include <hpcweave/particle/dynamics.hpp>

using namespace hpcweave::particle;

constexpr double dt = 0.012, cutoff = 1.12;
constexpr double stiffness = 30, longest = 1.5; // of a bond
constexpr double damping_time = 10;             // of the heat bath

/// An energy, and the force that it gives for each unit of separation.
struct Law {
  double energy, push;
};

constexpr Law lennard_jones(double r2) {
  const double s2 = 1 / r2, s6 = s2 * s2 * s2;
  return {4 * s6 * (s6 - 1), 48 * s6 * (s6 - 0.5) * s2};
}

/// A finitely extensible spring, and the repulsive part of Lennard-Jones. As in LAMMPS, the spring
/// stops stiffening at 95% of its greatest length.
inline Law fene(double r2) {
  constexpr double minimum2 = 1.2599210498948732; // the cube root of 2
  const double slack = std::max(1 - r2 * (1 / (longest * longest)), 0.1);
  const Law core = lennard_jones(r2);
  return {(r2 < minimum2 ? core.energy + 1 : 0) -
              0.5 * stiffness * longest * longest * std::log(slack),
          (r2 < minimum2 ? core.push : 0) - stiffness / slack};
}

int main(int argc, char** argv) {
  std::string input;
  long steps = 100, thermo = 50;
  double temperature = 0;
  parse_options(
      argc, argv,
      {{"input", input, "a LAMMPS data file with bonds", required()},
       {"steps", steps, "time steps", at_least(0)},
       {"thermo", thermo, "steps between reports; 0 for the first and last", at_least(0)},
       {"temperature", temperature, "of a Langevin bath; 0 for constant energy", at_least(0)}});

  const Snapshot<3> start = read_particles<3>(input);
  if (!start.domain) throw Error(input, " has no box");
  Particles<3> beads(*start.domain, {.cutoff = cutoff, .skin = 0.5, .block = 11});
  Bonds<3> bonds(beads, "bonds");
  Dynamics md(beads);
  md.add(start, {with(bonds, start.bonds)});

  const auto find_forces = [&](long step) {
    for_each(beads.pairs().excluding(bonds), from_zero(md.force),
             [](Pair<3> pair, Vec3& f) { f += lennard_jones(pair.r2).push * pair.r; });
    for_each(bonds, add(md.force), [](Bond<3> bond, auto& f) {
      f[0] = fene(bond.r2).push * bond.r;
      f[1] = -f[0];
    });
    if (temperature == 0) return;
    for_each(
        beads, beads.id(), md.mass, md.velocity, write(md.force),
        [=](Id id, double m, Vec3 v, Vec3& f) {
          Random random(904297, id, step);
          const Vec3 noise{random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(-1, 1)};
          f += std::sqrt(6 * m * temperature / (damping_time * dt)) * noise - m / damping_time * v;
        });
  };

  const auto report = [&](long step) {
    Sum<double> pair_energy, pair_virial, bond_energy, bond_virial;
    // Two beads meet once from each side, and each side takes half. A bond counts once.
    for_each(beads.pairs().excluding(bonds), pair_energy, pair_virial,
             [](Pair<3> pair, auto energy, auto virial) {
               const Law law = lennard_jones(pair.r2);
               energy += 0.5 * (law.energy - lennard_jones(cutoff * cutoff).energy);
               virial += 0.5 * law.push * pair.r2;
             });
    for_each(bonds, bond_energy, bond_virial, [](Bond<3> bond, auto energy, auto virial) {
      const Law law = fene(bond.r2);
      energy += law.energy;
      virial += law.push * bond.r2;
    });
    md.thermo({.pair = pair_energy.value(),
               .bonded = bond_energy.value(),
               .virial = pair_virial.value() + bond_virial.value()})
        .print(step);
  };

  find_forces(0);
  run_and_report(
      steps, thermo, [&](long step) { md.step(dt, [&] { find_forces(step); }); }, report);
}
