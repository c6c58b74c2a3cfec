// A liquid under a barostat, and one that is sheared past the tilt at which the box flips, have
// LAMMPS's thermodynamics to 1e-8.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: hpcweave-c++ -O1 %s -o deform
// DEFINE: %{compare} = %same-as-lammps %S/Inputs/melt.in -var cells 5 -var change
// RUN: %{compare} 'fix squeeze all press/berendsen iso 30 30 0.5 modulus 50' -- ./deform barostat
// RUN: %{compare} 'fix shear all deform 1 xy erate 2 remap x' -var shape triclinic -- ./deform shear
#include <hpcweave/particle.hpp>
#include <hpcweave/particle/dynamics.hpp>

using namespace hpcweave::particle;

int main(int /*argc*/, char** argv) {
  constexpr double dt = 0.005, target = 30, response = 1 / (0.5 * 50), rate = 2;
  const Snapshot<3> start = read_particles<3>("melt.data");
  Particles<3> atoms(*start.domain, {.cutoff = 2.5});
  Dynamics md(atoms);
  md.add(start);

  Sum<double> energy, virial;
  const auto find_forces = [&] {
    for_each(atoms.pairs(), from_zero(md.force), energy, virial,
             [](Pair<3> pair, Vec3& f, auto energy, auto virial) {
               const double s6 = 1 / (pair.r2 * pair.r2 * pair.r2), push = 48 * s6 * (s6 - 0.5);
               f += push / pair.r2 * pair.r;
               energy += 2 * s6 * (s6 - 1);
               virial += push / 2;
             });
  };
  const auto thermo = [&] { return md.thermo({.pair = energy.value(), .virial = virial.value()}); };

  const auto advance = [&](long /*step*/) {
    md.step(dt, find_forces);
    Domain<3> box = atoms.domain();
    if (argv[1] == std::string("barostat"))
      box.upper *= std::cbrt(1 - dt * response * (target - thermo().pressure));
    else
      box.tilt[1][0] += rate * dt * box.edge(1)[1];
    atoms.deform(box);
  };
  find_forces();
  run_and_report(100, 50, advance, [&](long step) { thermo().print(step); });
}
