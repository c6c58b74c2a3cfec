// Incompressible flow by the projection method, on a staggered, periodic grid. It starts as the
// Taylor-Green vortex, whose shape lasts while its energy decays as exp(-4 viscosity time).
// Prints the viscosity that the decay implies, and the largest error and divergence at the end.
#include <hpcweave/sgrid/solvers.hpp>

#include <cmath>
#include <cstdio>
#include <numbers>

using namespace hpcweave::sgrid;
using Scalar = Field<double, 2>;
using Around = Stencil<double, 2>;

double mean(double a, double b) { return (a + b) / 2; }
double square(double a) { return a * a; }
double laplacian(Around f, double h) {
  return (f(1, 0) + f(-1, 0) + f(0, 1) + f(0, -1) - 4 * f(0, 0)) / (h * h);
}
double divergence(Around u, Around v, double h) {
  return (u(1, 0) - u(0, 0) + v(0, 1) - v(0, 0)) / h;
}

struct Velocity {
  Grid<2> grid;
  Scalar u{grid, "u", Centring::x_face, periodic()}, v{grid, "v", Centring::y_face, periodic()};
};

// Moves `next` towards one Euler step from `flow`, without the pressure: a `share` of the way.
void accelerate(const Velocity& flow, double viscosity, double dt, double share, Velocity& next) {
  const double h = flow.grid.spacing(0);
  for_each(flow.grid.cells(), flow.u, flow.v, write(next.u), write(next.v),
           [=](Around u, Around v, double& next_u, double& next_v) {
             const auto uu = [&](int i) { return square(mean(u(i, 0), u(i + 1, 0))); };
             const auto vv = [&](int j) { return square(mean(v(0, j), v(0, j + 1))); };
             const auto uv = [&](int i, int j) {
               return mean(u(i, j - 1), u(i, j)) * mean(v(i - 1, j), v(i, j));
             };
             const double du =
                 viscosity * laplacian(u, h) - (uu(0) - uu(-1) + uv(0, 1) - uv(0, 0)) / h;
             const double dv =
                 viscosity * laplacian(v, h) - (vv(0) - vv(-1) + uv(1, 0) - uv(0, 0)) / h;
             next_u = (1 - share) * next_u + share * (u + dt * du);
             next_v = (1 - share) * next_v + share * (v + dt * dv);
           });
}

// Takes from a flow the gradient that leaves it free of divergence.
class Projection {
public:
  explicit Projection(const Grid<2>& grid)
      : p_(grid, "p", periodic()), source_(grid, "source"), poisson_(p_) {}

  // Returns the iterations. `dt` scales p to the pressure, so that the last is a good first guess.
  Index operator()(Velocity& flow, double dt) {
    const double h = flow.grid.spacing(0);
    for_each(p_.all(), flow.u, flow.v, write(source_),
             [=](Around u, Around v, double& source) { source = -divergence(u, v, h) / dt; });
    const Convergence result = poisson_.solve(p_, source_, {.tolerance = 1e-8}, Imbalance::remove);
    for_each(p_.all(), p_, write(flow.u), write(flow.v), [=](Around p, double& u, double& v) {
      u -= dt * (p(0, 0) - p(-1, 0)) / h;
      v -= dt * (p(0, 0) - p(0, -1)) / h;
    });
    return result.iterations;
  }

private:
  Scalar p_, source_;
  Multigrid<2> poisson_;
};

struct Diagnosis {
  double energy, error, divergence;
};

// Against a vortex of that amplitude.
Diagnosis diagnose(const Velocity& flow, double amplitude) {
  const double h = flow.grid.spacing(0);
  Sum<double> energy;
  Max<double> error, worst;
  for_each(flow.grid.cells(), flow.u, flow.v, flow.u.cell(), energy, error, worst,
           [=](Around u, Around v, Cell c, auto energy, auto error, auto worst) {
             energy += (u * u + v * v) * h * h / 2;
             error.offer(std::abs(u - amplitude * std::sin(c.x) * std::cos(c.y)));
             worst.offer(std::abs(divergence(u, v, h)));
           });
  return {energy.value(), error.value(), worst.value()};
}

int main(int argc, char** argv) {
  Index n = 64;
  double viscosity = 0.05, end_time = 1;
  parse_options(argc, argv,
                {{"n", n, "cells along a side", at_least(3)},
                 {"viscosity", viscosity, "the kinematic viscosity", positive()},
                 {"time", end_time, "when to stop", positive()}});

  const Grid<2> grid({n, n}, {.size = {2 * std::numbers::pi, 2 * std::numbers::pi}});
  Velocity flow{grid}, trial{grid};
  flow.u.fill([](Cell c) { return std::sin(c.x) * std::cos(c.y); });
  flow.v.fill([](Cell c) { return -std::cos(c.x) * std::sin(c.y); });
  const double first_energy = diagnose(flow, 1).energy;

  const double h = grid.spacing(0), longest = std::min(0.25 * h, 0.2 * h * h / viscosity);
  const auto steps = Index(std::ceil(end_time / longest));
  const double dt = end_time / double(steps);

  // Heun's method, with a projection after each of its two stages.
  Projection project(grid);
  Index iterations = 0;
  for ([[maybe_unused]] Index step : progress(steps)) {
    accelerate(flow, viscosity, dt, 1, trial);
    iterations += project(trial, dt);
    accelerate(trial, viscosity, dt, 0.5, flow);
    iterations += project(flow, dt / 2);
  }

  const Diagnosis last = diagnose(flow, std::exp(-2 * viscosity * end_time));
  std::printf("viscosity %.17g error %.17g divergence %.3g cycles %.1f\n",
              std::log(first_energy / last.energy) / (4 * end_time), last.error, last.divergence,
              double(iterations) / double(2 * steps));
}
