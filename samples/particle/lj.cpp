// A Lennard-Jones liquid at constant energy, in reduced units, from a file of LAMMPS or XYZ.
#include <hpcweave/particle.hpp>
#include <hpcweave/particle/dynamics.hpp>

using namespace hpcweave::particle;

int main(int argc, char** argv) {
  std::string input, atom_style;
  long steps = 100, thermo = 50;
  double cutoff = 2.5, box = 0, dt = 0.005;
  parse_options(
      argc, argv,
      {{"input", input, "a LAMMPS data file or dump, or a .xyz file", required()},
       {"atom-style", atom_style, "of a data file that does not name it"},
       {"steps", steps, "time steps", at_least(0)},
       {"thermo", thermo, "steps between reports; 0 for the first and last", at_least(0)},
       {"cutoff", cutoff, "where the potential is cut off, unshifted", positive()},
       {"box", box, "the side of a periodic cube, in place of the file's box", positive()},
       {"dt", dt, "the time step", positive()}});

  Snapshot<3> start = read_particles<3>(input, {.atom_style = atom_style});
  if (box > 0) start.domain = {{0, 0, 0}, {box, box, box}};
  if (!start.domain) throw Error(input, " has no box; give the side of one with --box");
  if (start.ids.size() < 2) throw Error(input, " has fewer than two atoms");

  Particles<3> atoms(*start.domain, {.cutoff = cutoff});
  Dynamics md(atoms);
  md.add(start);

  const auto find_forces = [&] {
    for_each(atoms.pairs(), from_zero(md.force), [](Pair<3> pair, Vec3& f) {
      const double s2 = 1 / pair.r2, s6 = s2 * s2 * s2;
      f += 48 * s6 * (s6 - 0.5) * s2 * pair.r;
    });
  };

  const auto report = [&](long step) {
    Sum<double> energy, virial;
    // Two atoms meet once from each side, and each side takes half.
    for_each(atoms.pairs(), energy, virial, [](Pair<3> pair, auto energy, auto virial) {
      const double s6 = 1 / (pair.r2 * pair.r2 * pair.r2);
      energy += 2 * s6 * (s6 - 1);
      virial += 24 * s6 * (s6 - 0.5);
    });
    md.thermo({.pair = energy.value(), .virial = virial.value()}).print(step);
  };

  find_forces();
  run_and_report(steps, thermo, [&](long) { md.step(dt, find_forces); }, report);
}
