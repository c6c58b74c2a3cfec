// Grid kernels give the serial bits on a GPU, whatever they read, capture, reduce or throw.
//
// RUN: hpcweave-c++ %s -o %t.serial
// RUN: hpcweave-c++ --aspects=mpi,gpu,tile,profile -O2 %s -o %t 2> %t.notes
// RUN: FileCheck %s --check-prefix=NOTE --implicit-check-not=note: < %t.notes
// RUN: env SIMULATED_GPU_DEVICES=2 %simulate-gpu %layouts '1x1 3x1' %t 2> %t.profile | FileCheck %s
//
// The device has computed all that is not said to stay on the host.
// RUN: sed -n 's/.*gpu: on the host, //p' %t.profile | LC_ALL=C sort -u | FileCheck %s --check-prefix=HOST
// HOST:      as it calls a function through a pointer
// HOST-NEXT: as it has thrown, or read beyond what the device holds
// HOST-NEXT: as it reads further than 8 cells away
// HOST-NEXT: as it uses a floating-point type other than float and double
// HOST-NOT:  as
// RUN: FileCheck %s --check-prefix=PAGED < %t.profile
//
// Kernels that tile takes run on the host, between those on the device.
// RUN: env HPCWEAVE_TILE_DEPTH=3 %simulate-gpu %layouts 2x1 %t 2> %t.tiled | FileCheck %s
// RUN: grep 'gpu: on the device' %t.tiled && grep 'tile: ' %t.tiled | grep -v plain
//
// Steps that return no value move no field.
// RUN: rm -f %t.report
// RUN: env SIMULATED_GPU_REPORT=%t.report %simulate-gpu %t 2 > /dev/null 2>&1
// RUN: env SIMULATED_GPU_REPORT=%t.report %simulate-gpu %t 9 > /dev/null 2>&1
// RUN: FileCheck %s --check-prefix=MOVED < %t.report
// MOVED: device 0 {{.*}} to-host [[#BYTES:]]
// MOVED: device 0 {{.*}} to-host [[#BYTES]]
//
// RUN: not --crash %simulate-gpu %t 0 2>&1 | grep 'Assertion .steps > 0. failed'
// RUN: not env SIMULATED_GPU_DEVICES=0 %simulate-gpu %t 2>&1 | grep 'error: .* finds no GPU; check'
// RUN: not env SIMULATED_GPU_DRIVER=10020 %simulate-gpu %t 2>&1 | grep 'is for CUDA 10.2, .* needs 11.0'
// RUN: not env SIMULATED_GPU_CAPABILITY=61 %simulate-gpu %t 2>&1 | grep 'compute capability 6'
// RUN: not env SIMULATED_GPU_MEMORY=20000 %simulate-gpu %t 2>&1 | grep "memory is full: field 'u' needs"
// RUN: not hpcweave-c++ --aspects=gpu --compiler=g++ %s 2>&1 | grep "'gpu' needs the compiler .*clang"
#include <hpcweave/layer/counters.hpp>
#include <hpcweave/sgrid.hpp>

#include <cassert>
#include <cstdio>
#include <functional>
#include <list>

using namespace hpcweave::sgrid;

namespace {

/// On the host, and in the order of the cells.
template <class T, int D> void show(const char* what, const Field<T, D>& field) {
  hpcweave::dsl::observe(field.state().lattice());
  std::uint64_t hash = 0;
  hpcweave::for_each_address(field.all().box(), [&](hpcweave::Address at) {
    T value;
    field.state().store().get(at, &value);
    for (const std::byte byte : std::as_bytes(std::span(&value, 1)))
      hash = (hash ^ std::uint64_t(byte)) * 0x100000001b3;
  });
  std::printf("%s %016lx\n", what, hash);
}

constexpr auto rough = [](Cell c) {
  return double((7 * c.i + 13 * c.j + 29 * c.k) % 101) / 37 - 1;
};

void relax(Index steps) {
  Grid<2> grid({150, 20}, {.block = {64, 7}});
  Field u(grid, "u", dirichlet(1.0));
  u.fill(rough);
  const double share = 0.2 + 1e-3 * double(grid.extent(1));
  u.update(steps, [&](auto u) { return share * (u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1)); });
  // No bound is known for its reach, but that does not depend on the values.
  const Index far = grid.extent(1) / 10;
  u.update(steps, [=](auto u) { return (u(far, 0) + u(0, -far)) / 2; });
  u.set({70, 8}, u.at(69, 7) + 1);
  u.update(2, [&](auto u) {
    assert(steps > 0);
    const std::array near{u(0, 1), u(1, 0), u(0, -1)};
    return std::max(u(0, 0), share) - share * near[int(u(0, 0) > 0) + int(u(0, 0) > share)];
  });
  show("relaxed", u);
}

/// A block may send a halo without needing one, and is then computed with the inner blocks.
void upwind() {
  const bool was_timed = std::exchange(hpcweave::steps_are_timed, false); // or each step would wait
  Field u(Grid<1>({192}, {.block = {16}}), "u", periodic());
  u.fill(rough);
  u.update(6, [](auto u) { return 0.7 * u(0) + 0.3 * u(-1); });
  hpcweave::steps_are_timed = was_timed;
  show("upwind", u);
}

void sides() {
  Grid<3> grid({11, 6, 5}, {.size = {1, 2, 3}, .block = {4, 4, 3}});
  Field<float, 3> u(grid, "u", Centring::x_face);
  u.set_boundary(Side::left | Side::right, neumann([](Cell c, double t) { return c.y * t; }));
  u.set_boundary(Side::bottom | Side::top, mirrored(-1));
  u.set_boundary(Side::back | Side::front, periodic());
  u.fill(rough);
  for (int step = 0; step < 3; ++step) {
    grid.set_time(0.25 * step);
    u.update([](auto u) { return u(-2, -1, 1) / 3 + u(2, 2, -1) * u(0, 0, 0); });
  }
  show("sides", u);

  // The nodes of a list point back at it, so a copy of its bytes would be no list.
  u.set_boundary(Side::left | Side::right,
                 dirichlet([terms = std::list{1.0F, 2.5F}](Cell c, double /*time*/) {
                   float sum = 0;
                   for (const float term : terms) sum += term * float(c.y);
                   return sum;
                 }));
  u.update([](auto u) { return u(-1, 0, 0) - u(1, 0, 0); });
  show("listed", u);

  Field<short, 3> coarse(grid.coarsened(2), "coarse");
  for_each(coarse.all(), u.finer(2), write(coarse),
           [](auto u, short& out) { out = short(100 * (u(0, 0, 0) + u(1, 1, 1))); });
  show("coarse", coarse);
}

void reductions() {
  Grid<2> grid({1100, 3});
  Field u(grid, "u");
  for_each(grid.cells(), grid.cell(), grid.random(5), write(u), [](Cell c, auto random, double& u) {
    u = rough(c) * std::exp(double(c.i % 40)) + std::sin(1e9 * random.normal());
    u += std::pow(c.x, c.y) + std::tanh(float(c.x / 999));
    u += std::copysign(std::round(c.x), std::fmax(0., 0 * u)); // A GPU's own max prefers +0.
    if (c.j == 1) u = std::fmod(u, -0.7) + std::fmod(float(u), 3e-41F) * 1e40 + std::lround(c.x);
  });
  Sum<double> total, endless;
  Sum<int> count;
  Min<float> least;
  Max<long> most;
  for_each(grid.cells().trimmed(0, 3), u, total, endless, count, least, most,
           [](double u, auto total, auto endless, auto count, auto least, auto most) {
             total += u;
             total -= 1 / u;
             endless += u > 1e16 ? INFINITY : 1e-300 * u;
             count += u < 0;
             least.offer(float(u));
             if (u < 1e3) most.offer(long(u) % 5);
           });
  std::printf("sums %a %a %d least %a at %ld most %ld at %ld %ld\n", total.value(), endless.value(),
              count.value(), least.value(), least.location().x, most.value(), most.location().x,
              most.location().y);

  std::vector<Sum<long>> counts(2);
  std::vector<Sum<double>> sums(700);
  std::array<Max<float>, 3> peaks;
  std::vector<Min<int>> dips(5);
  for (const Index spare : {1, 0}) try {
      for_each(grid.cells(), u, grid.cell(), counts, sums, peaks, dips,
               [spare](double u, Cell c, auto counts, auto sums, auto peaks, auto dips) {
                 ++counts[u < 0];
                 counts[1] -= c.i;
                 sums[c.i % Index(sums.size())] += u;
                 sums[c.j] -= 1e-320 * c.x;
                 if (c.j > 0) peaks[c.j].offer(std::floor(float(u)));
                 dips[c.i % (6 - spare)].offer(int(c.i % 7));
               });
    } catch (const hpcweave::Error& error) {
      // CHECK: the kernel uses index 5 of an array of 5 reductions
      std::puts(error.what());
    }
  std::printf("counts %ld %ld\n", counts[0].value(), counts[1].value());
  for (std::size_t i = 0; i < sums.size(); i += 50) std::printf("bin %a\n", sums[i].value());
  for (const Max<float>& peak : peaks) std::printf("%a at %ld\n", peak.value(), peak.location().x);
  for (const Min<int>& dip : dips) std::printf("%d at %ld\n", dip.value(), dip.location().x);
}

/// Blocks that end within the segments of a sum.
template <int D> void seams(const Grid<D>& grid) {
  Sum<double> total;
  for_each(grid.cells().trimmed(0, 3), grid.cell(), total,
           [](Cell c, auto total) { total += rough(c) * double(1L << c.i % 50); });
  std::printf("seams %a\n", total.value());
}

double gain = 1;
std::array<double, 3> offsets;

void captures() {
  Grid<1> grid({700}, {.block = {128}});
  Field u(grid, "u", periodic());
  u.fill(rough);
  std::vector<double> table(20000);
  std::vector<std::vector<int>> rows{{1}, {2, 3}, {4, 5, 6}};
  std::array<double, 300> large{};
  const double* absent = nullptr;
  for (int step = 0; step < 3; ++step) {
    for (std::size_t i = 0; i < table.size(); ++i) table[i] = double(i % 97 + step) / 100;
    offsets[step] = large[step] = gain *= 1.5;
    rows[step].push_back(step);
    // PAGED: grids.cpp:[[#@LINE+3]]
    // PAGED-NEXT: tile: plain
    // PAGED-NEXT: gpu: on the device
    for_each(grid.cells(), grid.cell(), write(u), [&, large](Cell c, double& u) {
      static constexpr std::array weights{0.5, 0.25, 0.125};
      const double local = u * gain;
      u = (c.i % 2 ? table[c.i * 28] : local) + weights[c.i % 3] * offsets[c.i % 3];
      for (const int item : rows[c.i % 3]) u += item * large[c.i % 4];
      if (absent) u = *absent;
    });
  }
  show("captures", u);

  // How far these read is learned.
  const auto shifted = [&](Index most) {
    for_each(grid.cells(), u, grid.cell(), write(u),
             [=](auto u, Cell c, double& out) { out = u(c.i % most) - u(0) / 2; });
  };
  for (const Index most : {2, 2, 6, 6, 40, 40}) shifted(most);
  show("shifted", u);

  const std::function<double(double)> twice = [](double x) { return 2 * x; };
  // NOTE-DAG: grids.cpp:[[#@LINE+1]]: note: this kernel runs on the host, as it calls a function
  u.update([&](auto u) { return twice(u(1)); });
  // NOTE-DAG: grids.cpp:[[#@LINE+1]]: note: this kernel runs on the host, as it uses a floating
  u.update([](auto u) { return double(1.1L * u(-1)); });
  show("declined", u);
}

void failures() {
  Grid<2> grid({40, 9}, {.block = {0, 2}});
  Field u(grid, "u");
  u.fill(rough);
  Sum<double> total;
  for (const double limit : {100.0, 2.5, 200.0}) try {
      for_each(grid.cells(), grid.cell(), write(u), total, [=](Cell c, double& u, auto total) {
        total += u += 0.5;
        if (u > limit) throw std::runtime_error("too large at " + std::to_string(c.i + 40 * c.j));
      });
    } catch (const std::runtime_error& error) {
      // CHECK: too large at
      std::printf("%s after %a\n", error.what(), total.value());
    }
  for (const Index first : {1, 1, 0}) try {
      for_each(grid.cells(), u, grid.cell(), write(u),
               [=](auto u, Cell c, double& out) { out += c.i >= first ? u(-1, 0) / 4 : 0; });
    } catch (const hpcweave::Error& error) {
      // CHECK: no block holds the address (-1, 0) of field 'u'
      std::puts(error.what());
    }
  // CHECK: undone
  show("undone", u);
}

} // namespace

int main(int argc, char** argv) {
  relax(argc > 1 ? std::atoi(argv[1]) : 3);
  if (argc > 1) return 0;
  upwind();
  sides();
  reductions();
  seams(Grid<1>({500}, {.block = {150}}));
  seams(Grid<3>({200, 3, 4}, {.block = {45, 2, 3}}));
  captures();
  failures();
}
