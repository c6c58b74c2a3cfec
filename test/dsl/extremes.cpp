// Min and Max find the first place of their value, also if that is the value that they start from.
// RUN: hpcweave-c++ --aspects=mpi,omp -O2 %s -o %t
// RUN: %layouts '1x1 3x2' %t | FileCheck %s
#include <hpcweave/particle.hpp>
#include <hpcweave/sgrid.hpp>
#include <hpcweave/usgrid.hpp>

#include <cstdio>

using namespace hpcweave;

namespace {

constexpr Index size = 40'000;

/// `offer(reduction, term, first)` has the elements from number `first` on offer `term`.
template <class Offer> void check(const char* name, const Offer& offer) {
  const auto show = [&](auto&& reduction, auto term) {
    offer(reduction, term, 20'001);
    std::printf(" %d %g at %ld,", reduction.found(), double(reduction.value()),
                reduction.location().x);
    offer(reduction, term, size + 1);
    std::printf(" %d;", reduction.found());
  };
  std::printf("%s", name);
  show(Max<unsigned>(), 0U);
  show(Min<double>(), std::numeric_limits<double>::infinity());
  std::puts("");
}

} // namespace

int main() {
  const sgrid::Grid<1> grid({size}, {.block = {1000}});
  check("grid", [&](auto& reduction, auto term, Index first) {
    for_each(grid.cells(), grid.cell(), reduction, [=](sgrid::Cell cell, auto best) {
      if (cell.i >= first) best.offer(term);
    });
  });
  // CHECK: grid 1 0 at 20001, 0; 1 inf at 20001, 0;

  // The map stores the set in another order than that of its numbers.
  const usgrid::Set set("set", size);
  std::vector<usgrid::Id> links(size);
  for (Index i = 0; i < size; ++i) links[i] = usgrid::Id((i + 7919) % size);
  const usgrid::Map map(set, set, usgrid::Rows(1, links));
  check("mesh", [&](auto& reduction, auto term, Index first) {
    for_each(set, ids(set), reduction, [=](usgrid::Id id, auto best) {
      if (id >= first) best.offer(term);
    });
  });
  // CHECK-NEXT: mesh 1 0 at 20001, 0; 1 inf at 20001, 0;

  particle::Particles<2> discs({{0, 0}, {200, 200}}, {.cutoff = 1.1, .block = 32});
  discs.add_lattice({0, 0}, {200, 200}, 1.0);
  check("particles", [&](auto& reduction, auto term, Index first) {
    for_each(discs, discs.id(), reduction, [=](particle::Id id, auto best) {
      if (id >= first) best.offer(term);
    });
  });
  // CHECK-NEXT: particles 1 0 at 20001, 0; 1 inf at 20001, 0;
  check("pairs", [&](auto& reduction, auto term, Index first) {
    for_each(discs.pairs(), discs.id(), reduction, [=](auto, auto id, auto best) {
      if (id.self >= first) best.offer(term);
    });
  });
  // CHECK-NEXT: pairs 1 0 at 20001, 0; 1 inf at 20001, 0;
}
