// Whatever a program gives a mesh or a set of particles is handed over at its line, in a sequence
// that does not depend on the layout.
// RUN: hpcweave-c++ --aspects=mpi,omp,%S/Inputs/record.ah %s -o %t
// RUN: %layouts '1x1 3x2' %t | FileCheck %s
// CHECK-COUNT-30: noticed there
#include "Inputs/routes.hpp"

#include <hpcweave/particle.hpp>
#include <hpcweave/usgrid.hpp>

namespace {

void check_meshes() {
  using namespace hpcweave::usgrid;
  const Set cells("cells", 3000);
  const auto shifted = [](Id shift) {
    Rows rows = Rows::blank(3000, 1);
    for (Id i = 0; i < 2000; ++i) rows[i][0] = i + shift;
    return rows;
  };
  Map next(cells, cells, shifted(1));
  Field u(cells, "u"), v(cells, "v");
  const auto copy = [](double, Around<double> around) { return around[0]; };

  check([&](int a) { Set("nodes", a).size(); });
  check([&](int a) { Set("nodes", std::vector<Vec3>{{0, 0, 1.0 * a}}).size(); });
  check([&](int a) { Subset(cells, std::vector<Id>{a}).size(); });
  check([&](int a) { Map(cells, cells, shifted(a)).from(); });
  check([&](int a) { next.assign(shifted(a)); });
  check([&](int a) { next.set(0, 0, a); });
  check([&](int a) { Field<int>(cells, "w", std::vector(3000, a)).name(); });
  check([&](int a) { u.set_outside(a); });
  check([&](int a) { u.fill(a); });
  check([&](int a) { u.set(7, a); });
  check([&](int a) { u.update(a, next, copy); });
  check([&](int a) { for_each(cells, write(a == 1 ? u : v), [](double& u) { u = 0; }); });
  check([&](int a) { for_each(cells, add(u, next), [&](std::span<double> u) { u[0] += a; }); });

  // Which of two maps or subsets a loop is given.
  const Map other(cells, cells, next.rows()), coupled = couplings(next);
  const auto either = [&](int a) -> const Map& { return a == 1 ? next : other; };
  const Subset low(cells, std::vector<Id>{1}), high(cells, std::vector<Id>{2});
  MapField<double> matrix(coupled, "matrix");
  const auto nothing = [](auto) {};
  check([&](int a) { for_each(a == 1 ? low : high, write(u), [](double& u) { u = 0; }); });
  check([&](int a) { u.update(either(a), copy); });
  check([&](int a) { for_each(cells, u[next][either(a)], nothing); });
  check([&](int a) { for_each(cells, add(u, either(a)), [](std::span<double>) {}); });
  check([&](int a) { for_each(cells, add(matrix, either(a)), nothing); });

  check([&](int a) {
    Mesh({.dimension = 1, .points = {{0, 0, 0}, {1.0 * a, 0, 0}}, .cells = {2, {0, 1}}}).faces();
  });
}

void check_particles() {
  using namespace hpcweave::particle;
  const Domain<2> box{{0, 0}, {40, 40}, {Condition::wall, Condition::wall}};
  const ParticleOptions options{.cutoff = 2, .wall_spacing = 1};
  Particles<2> atoms(box, options);
  Attribute<double> q(atoms, "q");
  atoms.add_lattice({0, 0}, {40, 40}, 1.0);
  const auto sum = [](Pair<2>, auto q, double& out) { out += q.other; };

  check([&](int a) { Particles<2>(box, {.cutoff = 1, .skin = a}).size(); });
  check([&](int a) { Particles<2>(box, options).add({{1.0 * a, 1}}); });
  check([&](int a) { Particles<2>(box, options).add_lattice({0, 0}, {8, 8}, 1.0 * a); });
  check([&](int a) {
    Particles<2> few(box, options);
    Attribute<int> type(few, "type");
    few.add({{1, 1}}, with(type, a));
  });
  check([&](int a) { Attribute<int>(atoms, "type", a).name(); });
  check([&](int a) { q.fill(a); });
  check([&](int a) { q.set(1, a); });
  check([&](int a) { q.at(a); });
  check([&](int a) { remove_if(atoms, q, [&](double q) { return q < -a; }); });
  check([&](int a) { for_each(atoms.pairs(a), q, write(q), sum); });
  double charge = 0;
  atoms.on_walls(q, [&](Vec2) { return charge; });
  check([&](int a) {
    charge = a;
    for_each(atoms.pairs(), q, write(q), sum);
  });
}

} // namespace

int main() {
  check_meshes();
  check_particles();
}
