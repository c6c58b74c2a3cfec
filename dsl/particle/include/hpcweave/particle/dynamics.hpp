/// What programs of molecular dynamics share: units, Newton's equations, and thermodynamics.
///
///   Dynamics md(atoms, units::metal);
///   md.add(read_particles<3>("copper.data"));
///   md.step(dt, [&] { for_each(atoms.pairs(), from_zero(md.force), ...); });
///   md.thermo({.pair = energy, .virial = virial}).print(step);
#pragma once

#include <hpcweave/particle/for_each.hpp>
#include <hpcweave/particle/input.hpp>

#include <chrono>
#include <cstdio>

namespace hpcweave::particle {

struct Units {
  double boltzmann = 1;    ///< The energy of a degree.
  double energy = 1;       ///< That of a unit of mass times a unit of speed squared.
  double pressure = 1;     ///< That of a unit of energy in a unit of volume.
  bool is_per_atom = true; ///< Whether `thermo` divides energies by the number of particles.
};

/// Those of LAMMPS, with its values of the constants.
namespace units {
inline constexpr Units lj;
/// Ångströms, picoseconds, g/mol, eV, kelvins and bars.
inline constexpr Units metal{8.617343e-5, 1.0364269e-4, 1.6021765e6, false};
/// Ångströms, femtoseconds, g/mol, kcal/mol, kelvins and atmospheres.
inline constexpr Units real{0.0019872067, 48.88821291 * 48.88821291, 68568.415, false};
} // namespace units

/// What the forces give to the thermodynamics, summed over all particles.
struct Potential {
  double pair = 0;   ///< The energy of pairs, and of many-body potentials.
  double bonded = 0; ///< That of bonds, angles and dihedrals.
  double virial = 0; ///< The sum of separation times force, with each pair counted once.
};

struct Thermo {
  double temperature, pair_energy, total_energy, pressure;

  void print(long step) const {
    std::printf("step %ld temp %.10f epair %.10f etotal %.10f press %.10f\n", step, temperature,
                pair_energy, total_energy, pressure);
  }
};

/// Gives particles a velocity, a force and a mass. The particles must outlive it.
template <int D> class Dynamics {
  using Site = std::source_location;

public:
  explicit Dynamics(Particles<D>& particles, const Units& units = {}, Site site = Site::current())
      : velocity(particles, "velocity", {}, site), force(particles, "force", {}, site),
        mass(particles, "mass", 1, site), particles_(particles), units_(units) {}

  /// `Particles::add_from`, with the file's velocities and masses.
  void add(const detail::Located<const Snapshot<D>&>& file,
           const std::same_as<detail::Given> auto&... values) {
    add(file, {}, values...);
  }
  void add(const detail::Located<const Snapshot<D>&>& file,
           std::initializer_list<detail::GivenConnections> connections,
           const std::same_as<detail::Given> auto&... values) {
    particles_.add_from(file, connections, with(velocity, file.value.velocities),
                        with(mass, file.value.masses), values...);
  }

  /// A step of velocity Verlet. `find_forces()` sets `force`, as it must have before the first.
  void step(double dt, const auto& find_forces, Site site = Site::current()) {
    const double kick = 0.5 * dt / units_.energy;
    for_each({particles_, site}, write(particles_.position()), write(velocity), force, mass,
             [dt, kick](Vec<D>& x, Vec<D>& v, Vec<D> f, double m) {
               v += kick / m * f;
               x += dt * v;
             });
    find_forces();
    for_each({particles_, site}, write(velocity), force, mass,
             [kick](Vec<D>& v, Vec<D> f, double m) { v += kick / m * f; });
  }

  double kinetic_energy(Site site = Site::current()) const {
    Sum<double> total;
    for_each({particles_, site}, mass, velocity, total,
             [](double m, Vec<D> v, auto total) { total += 0.5 * m * dot(v, v); });
    return units_.energy * total.value();
  }

  /// The temperature leaves out the D degrees of freedom of the centre of mass.
  Thermo thermo(const Potential& potential, Site site = Site::current()) const {
    const double count = double(particles_.size()), kinetic = kinetic_energy(site);
    const double share = units_.is_per_atom && count > 0 ? count : 1;
    return {count > 1 ? 2 * kinetic / ((D * count - D) * units_.boltzmann) : 0,
            potential.pair / share, (potential.pair + potential.bonded + kinetic) / share,
            units_.pressure * (2 * kinetic + potential.virial) /
                (D * particles_.domain().volume())};
  }

  Attribute<Vec<D>> velocity, force;
  Attribute<double> mass;

private:
  Particles<D>& particles_;
  Units units_;
};

/// Calls `advance(step)` for steps 1 to `steps`, and `report(step)` for step 0, for the last, and
/// for each multiple of `every` unless that is 0. Then it prints the seconds that the steps took.
void run_and_report(long steps, long every, const std::invocable<long> auto& advance,
                    const std::invocable<long> auto& report) {
  report(0L);
  const auto began = std::chrono::steady_clock::now();
  for (long step = 1; step <= steps; ++step) {
    advance(step);
    if (step == steps || (every > 0 && step % every == 0)) report(step);
  }
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - began;
  std::printf("seconds %.3f\n", time.count());
}

} // namespace hpcweave::particle
