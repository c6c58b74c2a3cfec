// Kernels that read fields of other grids give what plain loops do, on any layout, after blocks have
// moved, and across a checkpoint.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: hpcweave-c++ -O1 --aspects=mpi,omp,checkpoint,%S/../../aspects/checkpoint/Inputs/stop_at.ah %s -o app
// RUN: %layouts '1x1 2x2 3x1 5x1' ./app | FileCheck %s --implicit-check-not=wrong
// RUN: %S/../../aspects/checkpoint/Inputs/stop-and-resume '2x1:300 3x1:420' 1x2 %t/app
#include <hpcweave/sgrid.hpp>

#include <cstdio>
#include <random>

using namespace hpcweave::sgrid;
using hpcweave::Env;

Index floor_divide(Index n, Index by) { return (n - (n % by + by) % by) / by; }
Index source_value(Index i, Index j) { return 1000 * i + j + 1; }

/// A random map between two unrelated grids, with offsets that depend on the cell, some of them far.
void check_random_map(std::mt19937& random) {
  const auto draw = [&](Index low, Index high) { return low + Index(random() % (high - low + 1)); };
  const Index nx = draw(5, 40), ny = draw(5, 30), mx = draw(5, 40), my = draw(5, 30);
  const Index reach = draw(0, 3) == 0 ? 12 : draw(1, 3);
  const Grid<2> from({nx, ny}, {.block = {draw(2, 9), draw(2, 9)}});
  const Grid<2> to({mx, my}, {.block = {draw(2, 9), draw(2, 9)}});
  const MapOptions<2> map{
      {draw(1, 3), draw(1, 3)}, {draw(1, 3), draw(1, 3)}, {draw(-7, 7), draw(-7, 7)}};
  Field<Index, 2> source(from, "source", dirichlet(Index{-5})), result(to, "result");
  source.set_boundary(Side::left | Side::right, periodic());
  source.fill([](Cell c) { return source_value(c.i, c.j); });

  const Range<2> range = to.cells().trimmed(0, draw(0, 2));
  for_each(range, source.mapped(map), result.cell(), write(result),
           [=](auto u, Cell c, Index& out) {
             out = u(0, 0) + 3 * u(c.j % (reach + 1), -1) + 7 * u(-1, c.i % 2);
           });

  Sum<Index> wrong;
  for_each(range, result, result.cell(), wrong, [=](Index found, Cell c, auto wrong) {
    const auto at = [&](Index di, Index dj) {
      const Index i = floor_divide(c.i * map.times[0] + map.plus[0], map.over[0]) + di;
      const Index j = floor_divide(c.j * map.times[1] + map.plus[1], map.over[1]) + dj;
      return j < 0 || j >= ny ? -5 : source_value(i - nx * floor_divide(i, nx), j);
    };
    wrong += found != at(0, 0) + 3 * at(c.j % (reach + 1), -1) + 7 * at(-1, c.i % 2);
  });
  if (wrong.value() != 0) std::printf("%ld wrong cells\n", long(wrong.value()));
}

/// Whether each block of `coarse` is on the rank of the fine cell under its first.
bool are_together(const Grid<2>& coarse, const Grid<2>& fine, Index ratio) {
  const Env &above = coarse.state()->env, &below = fine.state()->env;
  for (hpcweave::BlockId id = 0; id < above.block_count(); ++id) {
    const hpcweave::Block& block = above.block(id);
    if (below.find(block.box.lo * hpcweave::Address{ratio, ratio, 1})->dm_tid != block.dm_tid)
      return false;
  }
  return true;
}

/// Restricts and prolongs, while the cost of the coarse grid alone makes blocks move.
void check_related_grids() {
  const Grid<2> fine({48, 30}, {.block = {6, 6}}), coarse = fine.coarsened(2);
  const Grid<2> coarsest = coarse.coarsened(3), finest = fine.refined(2);
  Field u(fine, "u", neumann()), mean(coarse, "mean", neumann());
  u.fill([](Cell c) { return double(source_value(c.i, c.j)); });
  std::vector<double> plain(48 * 30);
  for (Index at = 0; at < 48 * 30; ++at) plain[at] = double(source_value(at % 48, at / 48));

  Env& env = coarse.state()->env;
  const std::vector<hpcweave::BlockId> firsts = fine.state()->env.firsts();
  for (int step = 0; step < 200; ++step) {
    for (const hpcweave::Block* block : env.owned()) env.charge(*block, block->id == 0 ? 9 : 1);
    for_each(coarse.cells(), u.finer(2), write(mean),
             [](auto u, double& mean) { mean = (u(0, 0) + u(1, 0) + u(0, 1) + u(1, 1)) / 4; });
    for_each(fine.cells(), mean.coarser(2), write(u),
             [](auto mean, double& u) { u += (mean(1, 0) - mean(0, 0)) / 64; });

    const std::vector<double> old = plain;
    const auto mean_at = [&](Index i, Index j) {
      const Index at = 2 * std::min<Index>(i, 23) + 96 * j;
      return (old[at] + old[at + 1] + old[at + 48] + old[at + 49]) / 4;
    };
    for (Index at = 0; at < 48 * 30; ++at)
      plain[at] += (mean_at(at % 48 / 2 + 1, at / 96) - mean_at(at % 48 / 2, at / 96)) / 64;
  }

  bool is_right = true;
  for (Index at = 0; at < 48 * 30; ++at) is_right &= u.at(at % 48, at / 48) == plain[at];
  const bool has_moved = env.task().count == 1 || fine.state()->env.firsts() != firsts;
  const bool is_together = are_together(coarse, fine, 2) && are_together(coarsest, fine, 6) &&
                           are_together(fine, finest, 2);
  std::printf("%d %d %d, %ld x %ld of %g\n", is_right, has_moved, is_together,
              long(coarsest.extent(0)), long(coarsest.extent(1)), coarsest.spacing(0));
}

template <class Mistake> void report(const Mistake& mistake) {
  try {
    mistake();
  } catch (const Error& error) {
    std::puts(error.what());
  }
}

int main() {
  std::mt19937 random(1);
  for (int round = 0; round < 40; ++round) check_random_map(random);
  // CHECK: 1 1 1, 8 x 5 of 6
  check_related_grids();

  const Grid<1> fine({9}, {.block = {2}}), coarse = fine.coarsened(2);
  Field u(fine, "u"), v(coarse, "v");
  // CHECK-NEXT: two_grids.cpp:[[@LINE+2]]: no block holds the address (9, 0) of field 'u', which the kernel reads from (4, 0)
  report(
      [&] { for_each(coarse.cells(), u.finer(2), write(v), [](auto u, double& v) { v = u(1); }); });
  // CHECK-NEXT: the range's image (0, 0) to (12, 0) goes beyond field 'u'
  report([&] { for_each(coarse.cells(), u.finer(3), write(v), [](double, double&) {}); });
  // A mirror shows what lies up to the other side, and nothing beyond that.
  u.set_boundary(Side::right, neumann());
  // CHECK-NEXT: the range's image (14, 0) to (18, 0) goes beyond field 'u'
  report([&] { for_each(v.all(), u.mapped({.plus = {14}}), write(v), [](double, double&) {}); });
  // CHECK-NEXT: no block holds the address (18, 0) {{.*}} a condition on its left side
  report([&] {
    for_each(v.all(), u.mapped({.plus = {13}}), write(v), [](auto u, double& v) { v = u(1); });
  });
  u.set_boundary(Side::all, periodic());
  u.fill([](Cell c) { return c.i; });
  for_each(v.all(), u.mapped({.plus = {9'000'007}}), write(v), [](double u, double& v) { v = u; });
  // CHECK-NEXT: 8 0
  std::printf("%g %g\n", v.at(1), v.at(2));

  // A grid that is refined from one block is still shared out.
  const Grid<2> small({64, 64}), large = small.refined(8);
  const Env& env = large.state()->env;
  // CHECK-NEXT: shared 1
  std::printf("shared %d\n", env.task().count == 1 || env.firsts()[1] < env.block_count());
  // CHECK-NEXT: cannot scale indices by 0
  report([&] { fine.refined(0); });
}
