// Sums and arrays of reductions in every DSL, against plain loops. A run that is stopped and resumed
// prints the same.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{inputs} = %root/test/aspects/checkpoint/Inputs
// RUN: hpcweave-c++ --aspects=checkpoint,mpi,omp,%{inputs}/stop_at.ah -O2 %s -o app
// RUN: %layouts '1x1 3x2' ./app | FileCheck %s --implicit-check-not=wrong
// RUN: %{inputs}/stop-and-resume 2x1:75 3x1 %t/app
#include <hpcweave/particle.hpp>
#include <hpcweave/sgrid.hpp>
#include <hpcweave/usgrid.hpp>

#include <cstdio>

using namespace hpcweave;

namespace {

/// Whose sums round.
double value_of(Index i) { return double(i * 7919 % 1009 - 500) / 7; }

/// One array of each kind, and what plain code makes of the same terms.
struct Arrays {
  static constexpr int size = 37;

  std::vector<Sum<long>> counts{size};
  std::array<Sum<double>, size> weights;
  std::vector<Max<double>> peaks{size};

  /// Elements give no term, one, or two.
  static void give(Index i, auto counts, auto weights, auto peaks) {
    if (i % 5 == 0) return;
    ++counts[i % size];
    weights[i % size] += value_of(i);
    if (i % 3 == 0) weights[i / 3 % size] -= 0.1;
    peaks[i % size].offer(value_of(i));
  }

  /// `visit(take)` calls `take(i, x)` for each term, at the least location `x` first.
  void check(const char* name, const auto& visit) const {
    bool is_right = true;
    for (int bin = 0; bin < size; ++bin) {
      long count = 0;
      detail::ExactSum weight;
      std::pair<double, Index> peak{-HUGE_VAL, 0};
      visit([&](Index i, Index x) {
        if (i % 5 == 0) return;
        if (i % 3 == 0 && i / 3 % size == bin) weight.add(-0.1);
        if (i % size != bin) return;
        ++count;
        weight.add(value_of(i));
        if (value_of(i) > peak.first) peak = {value_of(i), x};
      });
      is_right &= counts[bin].value() == count && weights[bin].value() == weight.value() &&
                  peaks[bin].value() == peak.first && peaks[bin].location().x == peak.second;
    }
    std::printf("%s %s\n", name, is_right ? "right" : "wrong");
  }
};

void report(const auto& work) {
  try {
    work();
  } catch (const Error& error) {
    std::puts(error.what());
  }
}

void grids() {
  constexpr Index nx = 1100, ny = 21;
  Sum<double> total;
  Arrays arrays;
  for (const Index block : {0, 7, 64, 100, 1100}) {
    const sgrid::Grid<2> grid({nx, ny}, {.block = {block, block == 0 ? 0 : 8}});
    for_each(grid.cells().interior(), grid.cell(), total,
             [](sgrid::Cell c, auto total) { total += value_of(c.j * nx + c.i); });
    std::printf("sum %a\n", total.value());
    for_each(grid.cells(), grid.cell(), arrays.counts, arrays.weights, arrays.peaks,
             [](sgrid::Cell c, auto... bins) { Arrays::give(c.j * nx + c.i, bins...); });
    arrays.check("grid", [](const auto& take) {
      for (Index i = 0; i < nx * ny; ++i) take(i, i % nx);
    });
  }
  // CHECK: sum [[SUM:.*]]
  // CHECK-NEXT: grid right
  // CHECK-COUNT-4: sum [[SUM]]

  const sgrid::Grid<1> line({300}, {.block = {50}});
  const auto count_cells = [&](Index first, auto& counts) {
    for_each(line.cells(), line.cell(), counts,
             [=](sgrid::Cell c, auto counts) noexcept { counts[first + c.i / 10] += 1; });
  };
  count_cells(0, arrays.counts);
  report([&] { count_cells(8, arrays.counts); });
  report([&] { count_cells(-1, arrays.counts); });
  std::printf("kept %ld\n", arrays.counts[0].value());
  // CHECK: reductions.cpp:[[@LINE-7]]: the kernel uses index 37 of an array of 37 reductions
  // CHECK-NEXT: the kernel uses index -1 of
  // CHECK-NEXT: kept 10
  report([&] { for_each(line.cells(), arrays.counts, arrays.counts[3], [](auto, auto) {}); });
  // CHECK-NEXT: reductions.cpp:[[@LINE-1]]: the kernel is given a part of an array of reductions twice
  report([&] { for_each(line.cells(), arrays.weights, arrays.weights[3], [](auto, auto) {}); });
  // CHECK-NEXT: reductions.cpp:[[@LINE-1]]: the kernel is given a part of an array of reductions twice
}

void meshes() {
  constexpr usgrid::Id size = 20'011;
  const usgrid::Set set("set", size);
  std::vector<usgrid::Id> all(size), some;
  for (usgrid::Id i = 0; i < size; ++i) all[i] = i;
  std::ranges::copy_if(all, std::back_inserter(some), [](auto i) { return i % 700 < 333; });

  const auto check = [&](const auto& elements, const std::vector<usgrid::Id>& members) {
    Arrays arrays;
    Sum<double> total, whole_numbers;
    for_each(elements, ids(set), total, whole_numbers, arrays.counts, arrays.weights, arrays.peaks,
             [](usgrid::Id i, auto total, auto whole_numbers, auto... bins) {
               total += value_of(i);
               whole_numbers += i;
               Arrays::give(i, bins...);
             });
    double left = whole_numbers.value();
    for (const usgrid::Id i : members) left -= i;
    std::printf("%a left %g\n", total.value(), left);
    arrays.check("mesh", [&](const auto& take) {
      for (const usgrid::Id i : members) take(i, i);
    });
  };
  check(set, all);
  check(usgrid::Subset(set, some), some);
  // CHECK-NEXT: left 0
  // CHECK-NEXT: mesh right
  // CHECK-NEXT: left 0
  // CHECK-NEXT: mesh right
}

void particles() {
  constexpr Index side = 50;
  particle::Particles<2> discs({{0, 0}, {side, side}}, {.cutoff = 1.1, .block = 16});
  discs.add_lattice({0, 0}, {side, side}, 1.0);
  Arrays arrays;
  for_each(discs, discs.id(), arrays.counts, arrays.weights, arrays.peaks,
           [](particle::Id id, auto... bins) { Arrays::give(id, bins...); });
  arrays.check("particles", [](const auto& take) {
    for (Index id = 1; id <= side * side; ++id) take(id, id);
  });
  // CHECK-NEXT: particles right

  Sum<double> pairs;
  for_each(discs.pairs(), discs.id(), pairs, arrays.counts, arrays.weights, arrays.peaks,
           [](auto, auto id, auto pairs, auto... bins) {
             pairs += 0.5;
             Arrays::give(id.other, bins...);
           });
  arrays.check("pairs", [](const auto& take) {
    for (Index i = 0; i < side * side; ++i)
      for (const Index step : {Index{1}, side - 1}) {
        take(i / side * side + (i + step) % side + 1, i + 1);
        take((i + step * side) % (side * side) + 1, i + 1);
      }
  });
  std::printf("%g pairs\n", pairs.value());
  // CHECK-NEXT: pairs right
  // CHECK-NEXT: 5000 pairs
}

} // namespace

int main() {
  // A resumed run takes the results of its later rounds from its log.
  for (int round = 0; round < 5; ++round) grids(), meshes(), particles();
}
