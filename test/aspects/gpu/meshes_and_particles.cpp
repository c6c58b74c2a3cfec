// Kernels on meshes, on particles and of a user's own DSL give the serial bits on a GPU, and a run
// that is saved there resumes on the host.
//
// RUN: rm -rf %t.folder && mkdir %t.folder && cd %t.folder
// RUN: hpcweave-c++ --aspects=checkpoint,%S/../checkpoint/Inputs/stop_at.ah %s -o %t.serial
// RUN: hpcweave-c++ --aspects=checkpoint,mpi,gpu,omp,profile,%S/../checkpoint/Inputs/stop_at.ah \
// RUN:   $(%root/utils/clang-openmp-flags) %s -o %t 2> notes
// RUN: FileCheck %s --check-prefix=NOTE --implicit-check-not=note: < notes
// RUN: env SIMULATED_GPU_REPORT=report %simulate-gpu %layouts '1x1 3x2' %t 2> profile \
// RUN:   | tee whole | FileCheck %s
//
// Each of the four ranks has sorted its particles and listed their neighbours there.
// RUN: grep -E 'kernel (IssueTickets|OrderBuckets|ListNeighbours) ' report | count 12
//
// RUN: sed -n 's/.*gpu: on the host, //p' profile | LC_ALL=C sort -u | FileCheck %s --check-prefix=HOST
// HOST:      as it uses a floating-point type
// HOST-NOT:  as
//
// RUN: not %simulate-gpu %t stray 2>&1 | grep "uses the index 2 in a row of 'u' that has 2 entries"
//
// RUN: export HPCWEAVE_CHECKPOINT=$PWD/run.h5
// RUN: not env STOP_AT=40 %simulate-gpu %mpirun -n 2 %t 2>&1 | grep 'saved step'
// RUN: %t.serial | diff whole -
#include <hpcweave/particle.hpp>
#include <hpcweave/usgrid.hpp>

#include "../../../samples/own_dsl/network.hpp"

#include <cstdio>

namespace {

template <class T> void show(const char* what, const std::vector<T>& values) {
  std::uint64_t hash = 0;
  for (const std::byte byte : std::as_bytes(std::span(values)))
    hash = (hash ^ std::uint64_t(byte)) * 0x100000001b3;
  std::printf("%s %016lx\n", what, hash);
}

void meshes(bool strays) {
  using namespace hpcweave::usgrid;
  constexpr Id n = 5000;
  const Set cells("cells", n), edges("edges", n + 77);
  Rows around, ends, firsts;
  std::vector<Id> some;
  for (Id i = 0; i < n; ++i)
    i > 300 && i % 7 == 0 ? around.push_back({i * 31 % n, outside(i % 2), i - 9})
                          : around.push_back({(i + 1) % n, (i + 2500) % n});
  for (Id i = 0; i < edges.size(); ++i) {
    ends.push_back({i % n, i * 17 % n});
    if (i % 5 != 0) some.push_back(i);
  }
  for (Id i = 0; i < n; ++i) firsts.push_back({i});
  Map neighbours(cells, cells, around), back(cells, edges, firsts);
  const Map sides(edges, cells, ends);
  const Subset active(edges, some);
  Field u(cells, "u"), flux(edges, "flux");
  u.fill([](Id i) { return double(i * 13 % 101) / 7; });

  Sum<double> total;
  Max<double> most;
  for (int step = 0; step < 4; ++step) {
    u.set_outside(std::array{1.0, 0.5 * step});
    if (step == 2) neighbours.set(5, 1, 77);
    u.update(neighbours, [](double u, Around<double> around) {
      for (const double other : around) u += (other - u) / 9;
      return u;
    });
    for_each(active, u[sides], u[sides][neighbours], write(flux), add(u, sides), total, most,
             [](Around<double> u, TwoHops<double> beyond, double& flux, RowOf<double> gain,
                auto total, auto most) {
               flux += (u[1] - beyond[0][1]) / 11;
               gain[0] += flux / 3;
               gain[1] -= flux / 3;
               total += flux;
               total += u[0] / 3;
               most.offer(std::floor(flux));
             });
    std::printf("total %a most %a at %ld\n", total.value(), most.value(), most.location().x);
  }
  std::vector<Max<double>> peaks(3);
  for_each(active, flux, peaks, [](double flux, auto peaks) { peaks[flux > 0].offer(flux); });
  std::printf("peaks at %ld %ld\n", peaks[0].location().x, peaks[1].location().x);
  MapField<float> weights(neighbours, "weights");
  for_each(cells, u, write(weights), add(u, neighbours),
           [last = int(strays)](double u, RowOf<float> weights, std::span<double> gain) {
             for (float& weight : weights) weight += float(u);
             gain[1 + last] = weights[0] / 5;
           });
  // A kernel that has got through is watched again once its index, its map or its values change.
  const auto attempt = [&](const auto& kernel) {
    try {
      for_each(cells, flux[back], write(u), kernel);
    } catch (const hpcweave::Error& error) {
      std::puts(error.what());
    }
  };
  const auto read_entry = [&](int k) {
    attempt([k](Around<double> around, double& u) { u += around[k]; });
  };
  // CHECK: the kernel uses the index 1 in a row of 'flux' that has 1 entry
  for (const int k : {0, 0, 1}) read_entry(k);
  // CHECK-NEXT: reads field 'flux' where its map leads outside
  back.set(4000, 0, outside());
  read_entry(0);
  back.set(4000, 0, 1);
  u.fill([](Id i) { return double(i % 3); });
  // CHECK-NEXT: the kernel uses the index 1
  for (int step = 0; step < 4; ++step)
    attempt([](Around<double> around, double& u) { u += 1 + 1e-9 * around[u > 4.5]; });
  show("u", u.values());
  show("flux", flux.values());
}

void particles() {
  using namespace hpcweave::particle;
  const Domain<2> box{{0, 0}, {24, 12}, {Condition::periodic, Condition::wall}};
  Particles<2> atoms(box, {.cutoff = 1.6, .wall_spacing = 1, .block = 4});
  Attribute<Vec2> v(atoms, "v"), f(atoms, "f");
  Attribute<float> charge(atoms, "charge");
  atoms.add_lattice(box.lower, box.upper, 1);
  atoms.on_walls(charge, [](Vec2 at) { return float(1 + at[0] / 50); });
  for_each(atoms, atoms.id(), write(v), write(charge), [](Id id, Vec2& v, float& charge) {
    v = {3 + double(id * 7 % 11) / 9, double(id * 13 % 7 - 3) / 9};
    charge = 1 + float(id % 3) / 7;
  });

  Sum<double> energy;
  Sum<long> walls;
  Min<double> nearest;
  for (int step = 0; step < 12; ++step) {
    for_each(atoms.pairs(), charge, from_zero(f), energy, walls, nearest,
             [](Pair<2> pair, auto charge, Vec2& f, auto energy, auto walls, auto nearest) {
               f += charge.self * charge.other / pair.r2 * pair.r;
               energy += 1 / std::sqrt(pair.r2);
               walls += pair.wall;
               nearest.offer(pair.r2);
             });
    for_each(atoms, write(atoms.position()), write(v), f, [](Vec2& x, Vec2& v, Vec2 f) {
      v += 0.01 * f;
      x += 0.01 * v;
    });
    if (step == 5) remove_if(atoms, atoms.id(), [](Id id) { return id % 9 == 0; });
  }
  // Over the periodic side, to a neighbour and over several blocks.
  for (const double jump : {-5.0, 61.0})
    for_each(atoms, write(atoms.position()), [jump](Vec2& x) { x[0] += x[1] < 4 ? jump : 0; });
  std::vector<Sum<long>> distances(4);
  for_each(atoms.pairs(), distances, [](Pair<2> pair, auto bins) { ++bins[int(pair.r2)]; });
  std::printf("distances %ld %ld\n", distances[0].value(), distances[2].value());
  // NOTE: meshes_and_particles.cpp:[[#@LINE+2]]: note: this kernel runs on the host, as it uses a
  for_each(atoms.pairs(), write(charge),
           [](Pair<2> pair, float& charge) { charge /= 1.1L + pair.r2; });
  show("charges", charge.values());
  // CHECK: energy
  std::printf("energy %a walls %ld nearest %a at %ld\n", energy.value(), walls.value(),
              nearest.value(), nearest.location().x);
  show("positions", atoms.position().values());
}

void own_dsl() {
  using hpcweave::Index;
  network::Network nodes(900, 2, [](Index node, Index k) { return (3 * node + k + 1) % 900; });
  nodes.fill([](Index node) { return double(node % 17); });
  for (int step = 0; step < 3; ++step)
    nodes.update([step](Index, double own, auto others) { return own / 3 + others[step % 2]; });
  // CHECK: mean
  std::printf("mean %a\n", nodes.mean([](double value) { return value; }));
}

} // namespace

int main(int argc, char**) {
  meshes(argc > 1);
  particles();
  own_dsl();
}
