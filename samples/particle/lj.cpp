// A Lennard-Jones liquid at constant energy, in reduced units, from a file of LAMMPS or XYZ.
#include <hpcweave/particle.hpp>

#include <chrono>
#include <cstdio>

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
  Attribute<Vec3> v(atoms, "velocity"), f(atoms, "force");
  Attribute<double> m(atoms, "mass");
  atoms.add(start.ids, start.positions, with(v, start.velocities), with(m, start.masses));

  const auto find_forces = [&] {
    for_each(atoms.pairs(), from_zero(f), [](Pair<3> pair, Vec3& f) {
      const double s2 = 1 / pair.r2, s6 = s2 * s2 * s2;
      f += 48 * s6 * (s6 - 0.5) * s2 * pair.r;
    });
  };

  const auto report = [&](long step) {
    Sum<double> potential, virial, kinetic;
    // Two atoms meet once from each side, and each side takes half.
    for_each(atoms.pairs(), potential, virial, [](Pair<3> pair, auto potential, auto virial) {
      const double s6 = 1 / (pair.r2 * pair.r2 * pair.r2);
      potential += 2 * s6 * (s6 - 1);
      virial += 24 * s6 * (s6 - 0.5);
    });
    for_each(atoms, m, v, kinetic,
             [](double m, Vec3 v, auto kinetic) { kinetic += 0.5 * m * dot(v, v); });
    const double n = double(atoms.size()), u = potential.value(), k = kinetic.value();
    std::printf("step %ld temp %.10f epair %.10f etotal %.10f press %.10f\n", step,
                2 * k / (3 * n - 3), u / n, (u + k) / n,
                (2 * k + virial.value()) / (3 * atoms.domain().volume()));
  };

  find_forces();
  report(0);
  const auto began = std::chrono::steady_clock::now();
  for (long step = 1; step <= steps; ++step) { // velocity Verlet
    for_each(atoms, write(atoms.position()), write(v), f, m,
             [dt](Vec3& x, Vec3& v, Vec3 f, double m) {
               v += 0.5 * dt / m * f;
               x += dt * v;
             });
    find_forces();
    for_each(atoms, write(v), f, m, [dt](Vec3& v, Vec3 f, double m) { v += 0.5 * dt / m * f; });
    if (step == steps || (thermo > 0 && step % thermo == 0)) report(step);
  }
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - began;
  std::printf("seconds %.3f\n", time.count());
}
