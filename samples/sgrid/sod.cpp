// Sod's shock tube: Euler's equations by finite volumes, with Rusanov's flux, between two walls.
#include <hpcweave/sgrid.hpp>

#include <cmath>
#include <cstdio>

using namespace hpcweave::sgrid;

constexpr double heat_ratio = 1.4, courant = 0.9, end_time = 0.2;

struct Gas {
  double density, momentum, energy;

  double velocity() const { return momentum / density; }
  double pressure() const { return (heat_ratio - 1) * (energy - momentum * velocity() / 2); }
  double fastest_wave() const {
    return std::abs(velocity()) + std::sqrt(heat_ratio * pressure() / density);
  }
  Gas flux() const {
    return {momentum, momentum * velocity() + pressure(), (energy + pressure()) * velocity()};
  }
};

Gas rusanov(Gas left, Gas right) {
  const double speed = std::max(left.fastest_wave(), right.fastest_wave());
  const auto of = [&](double Gas::* q) {
    return (left.flux().*q + right.flux().*q - speed * (right.*q - left.*q)) / 2;
  };
  return {of(&Gas::density), of(&Gas::momentum), of(&Gas::energy)};
}

int main(int argc, char** argv) {
  Index n = 500, block = 0;
  std::string out;
  parse_options(argc, argv,
                {{"n", n, "cells along the tube"},
                 {"block", block, "cells in a block; 0 leaves that to the grid"},
                 {"out", out, "write the first and last states to this series"}});

  Grid<1> tube({n}, {.size = {1.0}, .block = {block}});
  const double dx = tube.spacing(0);
  Field rho(tube, "density", mirrored(1)), m(tube, "momentum", mirrored(-1));
  Field e(tube, "energy", mirrored(1));
  Field<Gas, 1> flux(tube, "flux", Centring::x_face);
  rho.fill([](Cell c) { return c.x < 0.5 ? 1.0 : 0.125; });
  e.fill([](Cell c) { return (c.x < 0.5 ? 1.0 : 0.1) / (heat_ratio - 1); });

  std::optional<Series> series;
  if (!out.empty()) series.emplace(out).write(0, rho, m, e);

  double time = 0;
  for (Progress line(end_time); line.at(time) < end_time;) {
    Max<double> fastest;
    for_each(flux.all(), rho, m, e, write(flux), fastest,
             [](auto rho, auto m, auto e, Gas& flux, auto fastest) {
               const Gas left{rho(-1), m(-1), e(-1)}, right{rho(0), m(0), e(0)};
               flux = rusanov(left, right);
               fastest.offer(right.fastest_wave());
             });
    const double dt = std::min(courant * dx / fastest.value(), end_time - time);
    for_each(tube.cells(), flux, write(rho), write(m), write(e),
             [=](auto flux, double& rho, double& m, double& e) {
               rho += dt / dx * (flux(0).density - flux(1).density);
               m += dt / dx * (flux(0).momentum - flux(1).momentum);
               e += dt / dx * (flux(0).energy - flux(1).energy);
             });
    time += dt;
  }
  if (series) series->write(time, rho, m, e);

  // By now the star region reaches from the rarefaction at x = 0.49 to the shock at x = 0.85.
  const Index i = 2 * n / 3;
  const Gas star{rho.at(i), m.at(i), e.at(i)};
  std::printf("pstar %.17g ustar %.17g\n", star.pressure(), star.velocity());
}
