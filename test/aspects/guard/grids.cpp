// Whatever a program gives a grid, or a DSL of its own, is handed over at its line, in a sequence
// that depends on neither the layout nor the other aspects.
// RUN: hpcweave-c++ --aspects=mpi,omp,tile,%S/Inputs/record.ah %s -o %t
// RUN: %layouts '1x1 3x2' %t > %t.out
// RUN: FileCheck %s --implicit-check-not=line < %t.out
// RUN: env HPCWEAVE_CXX="%clangxx" hpcweave-c++ --aspects=checkpoint,%S/Inputs/record.ah \
// RUN:   %s -o %t.other
// RUN: %t.other | diff %t.out -
// CHECK-COUNT-20: line {{.*}} noticed there
#include "../../../samples/own_dsl/network.hpp"
#include "../../Inputs/stepped_network.hpp"
#include "Inputs/routes.hpp"

#include <hpcweave/arrays.hpp>
#include <hpcweave/sgrid.hpp>
#include <hpcweave/sgrid/paper.hpp>

#include <cfenv>
#include <fstream>

using namespace hpcweave::sgrid;

namespace {

class Paper : SU_Target_SGrid2D<double, 3, 4> {
public:
  Paper(double rate, double edge) : rate_(rate), edge_(edge) {
    CreateGrid(40, 40, [this](GA_t) { return edge_; });
    Processing();
  }

private:
  // CHECK: line {{.*}} noticed at grids.cpp:[[@LINE+5]]
  // CHECK: line {{.*}} noticed at grids.cpp:[[@LINE+1]]
  void Processing() override { Run(Kernel); }

  template <bool isWarmUp> bool Kernel() {
    for (auto el : env.get_blocks<isWarmUp>()) {
      InitKernelMacros(el);
      SetD(LA_t{{0, 0}}, rate_ * GetD(GA_t{{39, 39}}, false));
    }
    return env.refresh<isWarmUp>();
  }

  double rate_, edge_;
  const void* unread_ = this;
};

double spread(Stencil<double, 2> u) { return u(-1, 0) + u(1, 0); }

} // namespace

int main(int, char** arguments) {
  Grid<2> grid({64, 64}, {.block = {16, 16}});
  Field u(grid, "u", neumann()), v(grid, "v", neumann());
  const auto clear = [](double& out) { out = 0; };

  check([&](int a) { Grid<2>({8, 8}, {.size = {1.0 * a, 1}}); });
  check([&](int a) { grid.set_time(a); });
  check([&](int a) { u.fill(a); });
  check([&](int a) { u.fill([&](Cell c) { return a * c.x; }); });
  check([&](int a) { u.update([=](auto u) { return u(20 * a - 10, 0); }); });
  check([&](int a) { u.update(a, spread); });
  check([&](int a) { (a == 1 ? u : v).update(spread); });
  Field namesake(grid, "u", neumann());
  check([&](int a) { (a == 1 ? u : namesake).update(spread); });
  check([&](int a) {
    std::fesetround(a == 1 ? FE_TONEAREST : FE_UPWARD);
    u.update(spread);
    std::fesetround(FE_TONEAREST);
  });
  check([&](int a) { for_each(grid.cells().interior(a), write(u), clear); });
  check([&](int a) {
    for_each(grid.cells(), grid.random(a), write(u), [](auto r, double& u) { u = r.uniform(); });
  });
  check([&](int a) { u.set({1, 1}, a); });
  check([&](int a) { u.set({a, 1}, 0); });
  check([&](int a) { Probes(grid, {{a, 1}}).sample(u); });
  const std::string path = arguments[0] + std::string(".bin");
  const auto write_file = [&](int last) {
    std::ofstream(path) << std::string(64 * 64 - 1, 'x') << last;
  };
  check([&](int a) {
    write_file(a);
    hpcweave::read_raw<std::uint8_t>(path, u);
  });
  check([&](int a) { hpcweave::read_raw<std::uint8_t>(path, u, {.axes = a == 1 ? "xy" : "yx"}); });
  check([&](int a) { v.set_boundary(Side::left, dirichlet(1.0 * a)); });
  check([&](int a) { v.set_boundary(Side::left, mirrored(3 - 2 * a)); });
  check([&](int a) { v.set_boundary(a == 1 ? Side::left : Side::top, neumann()); });
  double inflow = 0;
  v.set_boundary(Side::left, wall([&](Cell) { return inflow; }));
  check([&](int a) {
    inflow = a;
    v.update(spread);
  });

  // NOLINTBEGIN(bugprone-unused-raii)
  check([](int a) { Paper(a, 0); });
  check([](int a) { Paper(0, a); });
  // NOLINTEND(bugprone-unused-raii)

  using hpcweave::Index;
  hpcweave::Env env({64, 1, 1}, {8, 1, 1});
  struct State {
    double density, energy;
  };
  hpcweave::Store store(env, "own", sizeof(State));
  const auto beyond = hpcweave::Box::run(64, 65);
  // CHECK-COUNT-3: line {{.*}} noticed there
  check([&](int a) {
    const State state{0, 1.0 * a};
    store.set({63, 0, 0}, &state);
  });
  check([&](int a) {
    store.boundary().add_static(beyond, hpcweave::Bytes(sizeof(State), std::byte(a)));
  });
  check([&](int a) {
    store.boundary().add_arithmetic(beyond,
                                    [a](auto&, auto to) { to.template as<State>()->energy = a; });
  });
  hpcweave::Store other(env, "own", sizeof(State)), third(env, "own", sizeof(State));
  // CHECK-COUNT-2: line {{.*}} noticed there
  check([&](int a) { store.swap_values(a == 1 ? other : third); });
  check([&](int a) {
    env.begin().writes(a == 1 ? store : other);
    env.run([](const hpcweave::Block&) {});
  });

  const auto check_network = [](auto make) {
    const auto relax = [=](int nodes, int shift, int start, int gain) {
      auto net = make(nodes, [=](Index node, Index) { return (node + shift) % nodes; });
      net.fill([&](Index) { return start; });
      for (int step = 0; step < 2; ++step)
        net.update([=](Index, double, auto heard) { return gain * heard[0]; });
    };
    check([&](int a) { relax(1000 + a, 300, 1, 1); });
    check([&](int a) { relax(1000, 300 + a, 1, 1); });
    check([&](int a) { relax(1000, 300, a, 1); });
    check([&](int a) { relax(1000, 300, 1, a); });
  };
  // CHECK: line {{.*}} noticed at env.hpp
  // CHECK-COUNT-3: line {{.*}} noticed at network.hpp
  check_network([](int nodes, auto link) { return network::Network(nodes, 1, link); });
  // CHECK: line {{.*}} noticed at env.hpp
  // CHECK-COUNT-3: line {{.*}} noticed at stepped_network.hpp
  check_network([](int nodes, auto link) { return stepped::Network(nodes, 1, link); });
}
