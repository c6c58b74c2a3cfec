// Each DSL gives the serial bits over TCP between three hosts, and the job survives the loss of one.
// REQUIRES: test-hosts
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: hpcweave-c++ %s -o app.serial
// RUN: hpcweave-c++ --aspects=checkpoint,mpi,omp,%root/test/aspects/checkpoint/Inputs/stop_at.ah %s -o app
// RUN: %root/utils/test-hosts %S/Inputs/lose-hosts mpirun %t/app
#include <hpcweave/particle.hpp>
#include <hpcweave/sgrid.hpp>
#include <hpcweave/usgrid.hpp>

#include <cstdio>

namespace sgrid = hpcweave::sgrid;
namespace usgrid = hpcweave::usgrid;
namespace particle = hpcweave::particle;
using hpcweave::Sum;
using particle::Vec2;

int main() {
  const sgrid::Grid<2> grid({48, 48}, {.block = {16, 8}});
  sgrid::Field u(grid, "u", sgrid::periodic());
  u.fill([](sgrid::Cell c) { return double(c.i * c.j % 11); });

  constexpr usgrid::Id count = 20000;
  const usgrid::Set nodes("nodes", count);
  std::vector<usgrid::Id> far(count);
  for (usgrid::Id node = 0; node < count; ++node) far[node] = (7 * node + 1) % count;
  const usgrid::Map links(nodes, nodes, usgrid::Rows(1, far));
  usgrid::Field<double> w(nodes, "w");
  w.fill([](usgrid::Id node) { return node % 13; });

  particle::Particles<2> gas({{0, 0}, {80, 80}}, {.cutoff = 1.2});
  particle::Attribute<Vec2> push(gas, "push");
  gas.add_lattice({20, 20}, {60, 60}, 1);

  for (int round = 0; round < 20; ++round) {
    Sum<double> on_grid, on_mesh, on_particles;
    for_each(grid.cells(), u, write(u), on_grid, [](auto old, double& u, auto squares) {
      u = (old(1, 0) + old(0, -1) + old(0, 0)) / 3;
      squares += u * u;
    });
    for_each(nodes, w, w[links], write(w), on_mesh,
             [](double old, auto far, double& w, auto squares) {
               w = (2 * old + far[0]) / 3;
               squares += w * w;
             });
    particle::for_each(gas.pairs(), from_zero(push),
                       [](particle::Pair<2> pair, Vec2& push) { push += pair.r; });
    for_each(gas, write(gas.position()), push, on_particles, [](Vec2& x, Vec2 push, auto squares) {
      x += 0.05 * push;
      squares += dot(x, x);
    });
    std::printf("%a %a %a\n", on_grid.value(), on_mesh.value(), on_particles.value());
  }
}
