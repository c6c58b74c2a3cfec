// A Langmuir wave in a warm plasma dies away without collisions (Landau). Lengths are in Debye
// lengths, and times in inverse plasma frequencies. At k = 0.5, linear theory gives a rate of
// -0.1533 and a frequency of 1.4156. docs/coupling.md explains the program.
#include <hpcweave/coupling.hpp>
#include <hpcweave/sgrid/solvers.hpp>

#include <cmath>
#include <cstdio>
#include <numbers>

using namespace hpcweave::coupling;
using std::numbers::pi;

constexpr double k = 0.5, length = 2 * pi / k, perturbation = 0.001, dt = 0.1;
constexpr Index cells = 128, steps = 200, beams = 64;

// A quiet start: evenly spaced beams, each of evenly spaced particles, whose charges make up the
// Maxwellian. Each beam has as many in every cell. Random particles would drown the wave in noise.
void load(Particles<1>& electrons, Attribute<double>& v, Attribute<double>& charge, Index count) {
  constexpr double fastest = 6, between_beams = 2 * fastest / beams;
  const Index in_beam = ((count - 1) / (beams * cells) + 1) * cells;
  electrons.add_lattice({0}, {length}, length / double(in_beam * beams));
  for_each(electrons, electrons.id(), electrons.position(), write(v), write(charge),
           [=](Id id, Vec<1> x, double& v, double& charge) {
             v = (double(id % beams) + 0.5) * between_beams - fastest;
             const double share = std::exp(-v * v / 2) / std::sqrt(2 * pi) * between_beams;
             charge = -share * length / double(in_beam) * (1 + perturbation * std::cos(k * x[0]));
           });
}

// From the peaks of the wave's amplitude, each refined by a parabola through its logarithms.
void report(const std::vector<double>& amplitudes) {
  constexpr double settled = 4; // by then the plasma's other modes have died
  struct Peak {
    double time, height;
  };
  std::vector<Peak> peaks;
  for (auto i = std::size_t(settled / dt); i + 1 < amplitudes.size(); ++i) {
    const auto height = [&](int offset) { return std::log(std::abs(amplitudes[i + offset])); };
    if (height(0) < height(-1) || height(0) <= height(1)) continue;
    const double slope = (height(1) - height(-1)) / 2;
    const double offset = slope / (2 * height(0) - height(1) - height(-1));
    peaks.push_back({(double(i) + offset) * dt, height(0) + slope * offset / 2});
  }
  if (peaks.size() < 2) throw Error("the wave has not oscillated");
  const double span = peaks.back().time - peaks.front().time;
  std::printf("rate %.6f frequency %.6f\n", (peaks.back().height - peaks.front().height) / span,
              pi * double(peaks.size() - 1) / span);
}

int main(int argc, char** argv) {
  Index count = 131072;
  parse_options(argc, argv,
                {{"particles", count, "electrons, rounded up to a multiple of 8192", at_least(1)}});

  const Grid<1> grid({cells}, {.size = {length}, .block = {16}});
  const double dx = grid.spacing(0);
  Field rho(grid, "rho", periodic()), phi(grid, "phi", periodic());
  Field e(grid, "e", Centring::x_face, periodic());
  Multigrid poisson(phi);

  // The grid is so small that each block of particles may as well have all of it at hand.
  Particles<1> electrons(over(grid), {.skin = length});
  Attribute<double> v(electrons, "velocity"), charge(electrons, "charge");
  load(electrons, v, charge, count);

  rho.fill(1.0); // the ions
  for_each(electrons, charge, deposit<Shape::quadratic>(rho),
           [=](double charge, double& rho) { rho += charge / dx; });

  std::vector<double> amplitudes;
  for (const Index step : progress(steps)) {
    poisson.solve(phi, rho, {.tolerance = 1e-8}, Imbalance::remove);
    Sum<double> amplitude;
    for_each(e.all(), phi, e.cell(), write(e), amplitude,
             [=](auto phi, Cell face, double& e, auto amplitude) {
               e = (phi(-1) - phi(0)) / dx;
               amplitude += e * std::sin(k * face.x);
             });
    amplitudes.push_back(amplitude.value());

    const double kick = step == 0 ? dt / 2 : dt; // velocities stay half a step ahead
    rho.fill(1.0);
    for_each(electrons, write(electrons.position()), write(v), charge,
             interpolate<Shape::quadratic>(e), deposit<Shape::quadratic>(rho),
             [=](Vec<1>& x, double& v, double charge, double e, double& rho) {
               v -= kick * e;
               x[0] += dt * v;
               rho += charge / dx;
             });
  }
  report(amplitudes);
}
