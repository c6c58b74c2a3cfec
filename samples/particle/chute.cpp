// Grains with friction flow down a rough slope, from a LAMMPS data file of style `sphere`. Those
// of type 2 are frozen, and are the slope. Contacts are Hookean springs that remember their shear.
#include <hpcweave/particle.hpp>
#include <hpcweave/particle/contact.hpp>
#include <hpcweave/particle/dynamics.hpp>

#include <numbers>

using namespace hpcweave::particle;

constexpr double dt = 1e-4, slope = 26 * std::numbers::pi / 180;
constexpr double kn = 2e5, kt = kn * 2 / 7, damping = 50, friction = 0.5;
constexpr double inertia = 0.4; // of a ball, in m r^2

int main(int argc, char** argv) {
  std::string input;
  long steps = 100, thermo = 50;
  parse_options(
      argc, argv,
      {{"input", input, "a LAMMPS data file of spheres", required()},
       {"steps", steps, "time steps", at_least(0)},
       {"thermo", thermo, "steps between reports; 0 for the first and last", at_least(0)}});

  Snapshot<3> start = read_particles<3>(input, {.atom_style = "sphere"});
  if (!start.domain || !start.columns.contains("diameter")) throw Error(input, " has no spheres");
  start.domain->sides[2] = Condition::open;
  std::vector<double> radii, mobilities; // 1 / mass, or 0 if frozen
  for (std::size_t i = 0; i < start.ids.size(); ++i) {
    radii.push_back(start.columns["diameter"][i] / 2);
    mobilities.push_back(start.types[i] == 2 ? 0 : 1 / start.masses[i]);
  }

  Particles<3> grains(*start.domain,
                      {.cutoff = 2 * std::ranges::max(radii), .skin = 0.1, .block = 13});
  Attribute<Vec3> v(grains, "velocity"), spin(grains, "spin");
  Attribute<Vec3> f(grains, "force"), torque(grains, "torque");
  Attribute<double> mass(grains, "mass"), mobility(grains, "mobility"), radius(grains, "radius");
  ContactState<Vec3> shear(grains, "shear");
  grains.add_from(start, with(v, start.velocities), with(spin, start.vectors("angular_velocity")),
                  with(mass, start.masses), with(mobility, mobilities), with(radius, radii));

  const auto find_forces = [&](double elapsed) {
    for_each(grains.pairs(radius), radius, mobility, v, spin, write(shear), from_zero(f),
             from_zero(torque),
             [elapsed](Pair<3> pair, auto radius, auto mobility, auto v, auto spin, Vec3& shear,
                       Vec3& f, Vec3& torque) {
               const double mobilities = mobility.self + mobility.other;
               if (mobilities == 0) return;
               const double r = std::sqrt(pair.r2), overlap = radius.self + radius.other - r;
               const Vec3 normal = 1 / r * pair.r, relative = v.self - v.other;
               const double push = kn * overlap - damping / mobilities * dot(relative, normal);

               // The spring stretches as the surfaces slide, in their plane, until they slip.
               const Vec3 rolling = radius.self * spin.self + radius.other * spin.other;
               shear += elapsed * (relative - cross(rolling, normal));
               shear -= dot(shear, normal) * normal;
               const double pull = kt * norm(shear), most = friction * std::abs(push);
               shear *= pull > most ? most / pull : 1;

               f += push * normal - kt * shear;
               torque += radius.self * kt * cross(normal, shear);
             });
  };

  const Vec3 gravity{std::sin(slope), 0, -std::cos(slope)};
  const auto kick = [&] {
    for_each(grains, write(v), write(spin), f, torque, mobility, radius,
             [gravity](Vec3& v, Vec3& spin, Vec3 f, Vec3 torque, double mobility, double radius) {
               v += (mobility > 0 ? 0.5 * dt : 0) * (mobility * f + gravity);
               spin += 0.5 * dt * mobility / (inertia * radius * radius) * torque;
             });
  };
  const auto advance = [&](long) { // velocity Verlet
    kick();
    for_each(grains, write(grains.position()), v, mobility,
             [](Vec3& x, Vec3 v, double mobility) { x += (mobility > 0 ? dt : 0) * v; });
    find_forces(dt);
    kick();
  };

  const auto report = [&](long step) {
    Sum<double> moving, turning;
    for_each(grains, mass, radius, v, spin, moving, turning,
             [](double m, double radius, Vec3 v, Vec3 spin, auto moving, auto turning) {
               moving += 0.5 * m * dot(v, v);
               turning += 0.5 * inertia * m * radius * radius * dot(spin, spin);
             });
    std::printf("step %ld ke %.12g erot %.12g\n", step, moving.value(), turning.value());
  };

  find_forces(0);
  run_and_report(steps, thermo, advance, report);
}
