// The lid-driven cavity: incompressible flow on a staggered grid, by Chorin's projection.
// Prints u on the vertical centre line at the heights of Ghia, Ghia and Shin (1982).
#include <hpcweave/sgrid.hpp>

#include <cmath>
#include <cstdio>

using namespace hpcweave::sgrid;
using Scalar = Field<double, 2>;

double mean(double a, double b) { return (a + b) / 2; }
double square(double a) { return a * a; }
double laplacian(Stencil<double, 2> f, double h) {
  return (f(1, 0) + f(-1, 0) + f(0, 1) + f(0, -1) - 4 * f(0, 0)) / (h * h);
}

// Solves laplacian(p) = f by conjugate gradients, starting from p as it is.
class Poisson {
public:
  explicit Poisson(const Grid<2>& grid)
      : h_(grid.spacing(0)), r_(grid, "residual"), d_(grid, "direction", neumann()),
        q_(grid, "its laplacian") {}

  // Stops when the root mean square of the residual is within `tolerance`.
  void solve(Scalar& p, const Scalar& f, double tolerance) {
    const double h = h_, goal = square(tolerance) * double(p.all().size());
    Sum<double> rr, dq;
    for_each(p.all(), p, f, write(r_), write(d_), rr,
             [=](auto p, double f, double& r, double& d, auto rr) {
               d = r = f - laplacian(p, h);
               rr += r * r;
             });
    while (rr.value() > goal) {
      for_each(p.all(), d_, write(q_), dq, [=](auto d, double& q, auto dq) {
        q = laplacian(d, h);
        dq += d * q;
      });
      const double before = rr.value(), alpha = before / dq.value();
      for_each(p.all(), d_, q_, write(p), write(r_), rr,
               [=](double d, double q, double& p, double& r, auto rr) {
                 p += alpha * d;
                 r -= alpha * q;
                 rr += r * r;
               });
      const double beta = rr.value() / before;
      for_each(p.all(), r_, write(d_), [=](double r, double& d) { d = r + beta * d; });
    }
  }

private:
  double h_;
  Scalar r_, d_, q_;
};

int main(int argc, char** argv) {
  Index n = 64, block = 0;
  double re = 100, end_time = 15;
  std::string out;
  parse_options(argc, argv,
                {{"n", n, "cells along a side"},
                 {"re", re, "the Reynolds number", positive()},
                 {"time", end_time, "when to stop", positive()},
                 {"block", block, "cells along a block's side; 0 leaves that to the grid"},
                 {"out", out, "write the final flow to this series"}});
  std::optional<Series> series;
  if (!out.empty()) series.emplace(out);

  Grid<2> grid({n, n}, {.size = {1, 1}, .block = {block, block}});
  Scalar u(grid, "u", Centring::x_face, wall(0.0)), v(grid, "v", Centring::y_face, wall(0.0));
  Scalar p(grid, "p", neumann()), source(grid, "source");
  Scalar u_star(grid, "u*", Centring::x_face), v_star(grid, "v*", Centring::y_face);
  u.set_boundary(Side::top, wall(1.0));
  Poisson poisson(grid);

  // The faces on the walls keep their zeros.
  const auto u_faces = u.all().trimmed(0), v_faces = v.all().trimmed(1);
  const double h = grid.spacing(0), dt = 0.9 * std::min(h * h * re / 4, 2 / re);

  for ([[maybe_unused]] Index step : progress(Index(std::ceil(end_time / dt)))) {
    for_each(u_faces, u, v, write(u_star), [=](auto u, auto v, double& u_star) {
      const auto uu = [&](int i) { return square(mean(u(i, 0), u(i + 1, 0))); };
      const auto uv = [&](int j) { return mean(u(0, j - 1), u(0, j)) * mean(v(-1, j), v(0, j)); };
      u_star = u + dt * (laplacian(u, h) / re - (uu(0) - uu(-1) + uv(1) - uv(0)) / h);
    });
    for_each(v_faces, u, v, write(v_star), [=](auto u, auto v, double& v_star) {
      const auto vv = [&](int j) { return square(mean(v(0, j), v(0, j + 1))); };
      const auto uv = [&](int i) { return mean(u(i, -1), u(i, 0)) * mean(v(i - 1, 0), v(i, 0)); };
      v_star = v + dt * (laplacian(v, h) / re - (vv(0) - vv(-1) + uv(1) - uv(0)) / h);
    });

    for_each(grid.cells(), u_star, v_star, write(source), [=](auto u, auto v, double& source) {
      source = (u(1, 0) - u(0, 0) + v(0, 1) - v(0, 0)) / (h * dt);
    });
    poisson.solve(p, source, 1e-4 / dt); // leaves a divergence of 1e-4

    for_each(u_faces, u_star, p, write(u),
             [=](double u_star, auto p, double& u) { u = u_star - dt * (p(0, 0) - p(-1, 0)) / h; });
    for_each(v_faces, v_star, p, write(v),
             [=](double v_star, auto p, double& v) { v = v_star - dt * (p(0, 0) - p(0, -1)) / h; });
  }
  if (series) series->write(end_time, u, v, p);

  const auto on_centre_line = [&](Index j) { return mean(u.at(n / 2, j), u.at((n + 1) / 2, j)); };
  for (const double y : {0.0547, 0.0625, 0.0703, 0.1016, 0.1719, 0.2813, 0.4531, 0.5000, 0.6172,
                         0.7344, 0.8516, 0.9531, 0.9609, 0.9688, 0.9766}) {
    const double row = y / h - 0.5;
    const auto j = Index(std::floor(row));
    std::printf("y %.4f u %.17g\n", y,
                std::lerp(on_centre_line(j), on_centre_line(j + 1), row - double(j)));
  }
}
