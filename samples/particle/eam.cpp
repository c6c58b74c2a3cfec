// A metal or an alloy at constant energy, by the embedded-atom method, in LAMMPS's metal units.
#include <hpcweave/particle/eam.hpp>

#include <hpcweave/particle.hpp>
#include <hpcweave/particle/dynamics.hpp>

#include <iterator>
#include <sstream>

using namespace hpcweave::particle;

int main(int argc, char** argv) {
  std::string input, potential, elements;
  long steps = 100, thermo = 50;
  double dt = 0.005;
  parse_options(
      argc, argv,
      {{"input", input, "a LAMMPS data file or dump, or a .xyz file", required()},
       {"potential", potential, "a funcfl, setfl or Finnis-Sinclair file", required()},
       {"elements", elements, "of type 1, 2..., as in 'Ni Al', if the input does not tell"},
       {"steps", steps, "time steps", at_least(0)},
       {"thermo", thermo, "steps between reports; 0 for the first and last", at_least(0)},
       {"dt", dt, "the time step, in picoseconds", positive()}});

  Snapshot<3> start = read_particles<3>(input);
  if (!start.domain) throw Error(input, " has no box");
  if (std::istringstream names(elements); !elements.empty())
    start.species.assign(std::istream_iterator<std::string>(names), {});
  const Eam eam = read_eam_for(start, potential);

  Particles<3> atoms(*start.domain, {.cutoff = eam.cutoff});
  Dynamics md(atoms, units::metal);
  Attribute<int> type(atoms, "type");
  Attribute<double> rho(atoms, "density"), dF(atoms, "slope of the embedding energy");
  md.add(start, with(type, start.types));
  const auto density = at_distance(eam.density, type), r_phi = at_distance(eam.r_times_pair, type);

  // A pair's force over its distance. It pulls on the density at each atom, and on their own
  // energy.
  const auto push = [](Pair<3> pair, Both<double> dF, Both<Tangent> density, Tangent r_phi) {
    const double per_r = 1 / std::sqrt(pair.r2), dphi = (r_phi.slope - r_phi.value * per_r) * per_r;
    return -(dF.self * density.self.slope + dF.other * density.other.slope + dphi) * per_r;
  };

  const auto find_forces = [&] {
    for_each(atoms.pairs(), density, from_zero(rho),
             [](Pair<3>, auto density, double& rho) { rho += density.self.value; });
    for_each(atoms, type, rho, write(dF),
             [&eam](int type, double rho, double& dF) { dF = eam.embedding(type, rho).slope; });
    for_each(atoms.pairs(), dF, density, r_phi, from_zero(md.force),
             [push](Pair<3> pair, auto dF, auto density, auto r_phi, Vec3& f) {
               f += push(pair, dF, density, r_phi.self) * pair.r;
             });
  };

  const auto report = [&](long step) {
    Sum<double> embedded, paired, virial;
    for_each(atoms, type, rho, embedded, [&eam](int type, double rho, auto embedded) {
      embedded += eam.embedding(type, rho).value;
    });
    // Two atoms meet once from each side, and each side takes half.
    for_each(atoms.pairs(), dF, density, r_phi, paired, virial,
             [push](Pair<3> pair, auto dF, auto density, auto r_phi, auto paired, auto virial) {
               paired += 0.5 * r_phi.self.value / std::sqrt(pair.r2);
               virial += 0.5 * push(pair, dF, density, r_phi.self) * pair.r2;
             });
    md.thermo({.pair = embedded.value() + paired.value(), .virial = virial.value()}).print(step);
  };

  find_forces();
  run_and_report(steps, thermo, [&](long) { md.step(dt, find_forces); }, report);
}
