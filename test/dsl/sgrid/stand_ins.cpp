// A kernel sees only true values, even when it reads further than before or on another rank. So it
// neither divides by zero, nor fails an assertion, nor searches for ever.
// RUN: hpcweave-c++ %s -o %t.serial
// RUN: hpcweave-c++ --aspects=mpi,omp,tile -O2 %s -o %t
// RUN: env HPCWEAVE_TILE_DEPTH=4 timeout 100 %layouts '1x1 3x1 2x3 4x2' %t | FileCheck %s
#undef NDEBUG
#include <hpcweave/sgrid.hpp>
#include <hpcweave/sgrid/paper.hpp>

#include <cassert>
#include <cfenv>
#include <cstdio>

using namespace hpcweave::sgrid;

namespace {

constexpr Index n = 120;

struct Paper : SU_Target_SGrid2D<int, 3, 4> {
  template <class Value> void sweep(Value value) {
    env.repeat([&] {
      for (auto el : env.get_blocks<false>()) {
        InitKernelMacros(el);
        for (AddrE i = 0; i < BLK::X; ++i)
          SetD(LA_t{{i, 0}},
               value(ToGA(LA_t{{i, 0}})[0], [&](AddrE x) { return GetD(GA_t{{x, 0}}, false); }));
      }
      return env.refresh<false>();
    });
  }
  void Processing() override {
    CreateGrid(n, 1, 0);
    sweep([](AddrE x, auto) { return int(x + 1); });
    sweep([](AddrE x, auto at) { return 6000 / (at((x + 60) % n) - at(x)) * at(n - 1 - x); });
    std::printf("paper %d\n", Get(GA_t{{0, 0}}));
  }
};

/// Each address holds the one 47 further on, and counts its hops to address 0.
void follow_links() {
  using hpcweave::Block;
  hpcweave::Env env({n, 1, 1}, {10, 1, 1});
  hpcweave::Store links(env, "links", sizeof(Index));
  for (Index i = 0; i < n; ++i) {
    const Index next = (i + 47) % n;
    links.set({i, 0, 0}, &next);
  }
  Sum<Index> hops;
  hpcweave::Step& step = env.begin();
  step.reads(links);
  step.reduces(hops);
  env.run([&](const Block& block) {
    for (Index start = block.box.lo.x; start < block.box.hi.x; ++start)
      for (Index at = start; at != 0; hops.contribute(std::uint64_t{1}))
        links.read(step, block, {at, 0, 0}, &at);
  });
  std::printf("hops %ld\n", hops.value());
}

} // namespace

int main() {
  feenableexcept(FE_DIVBYZERO | FE_INVALID);
  {
    const Grid<1> grid({n}, {.block = {20}});
    Field<int, 1> open(grid, "open", dirichlet(1)), x(grid, "x", dirichlet(-1)),
        result(grid, "result");
    x.fill([](Cell c) { return 2 * c.i; });
    for_each(x.interior(), x, x.cell(), write(result),
             [](auto x, Cell c, int& out) { out = c.i > 110 ? 100 / (x(1) - x(0)) : 0; });
    std::printf("quotient %d\n", result.at(118));
    // CHECK: quotient 50

    for (const int far : {1, 2, 5, 8, 9, 50})
      for_each(x.all().slice(0, 0, 60), x, x.cell(), write(result),
               [far](auto x, Cell c, int& out) noexcept {
                 const int offset = c.i % 20 == 19 ? far : 0;
                 assert(x(offset) == x(0) + 2 * offset);
                 out = int(600.0 / (x(far) - x(0)));
               });
    std::printf("slope %d\n", result.at(59));
    // CHECK-NEXT: slope 6

    open.fill([](Cell c) { return c.i != 100; });
    for_each(open.all().slice(0, 0, 101), open, write(result), [](auto open, int& distance) {
      for (distance = 0; open(distance);) ++distance;
    });
    std::printf("distances %d %d\n", result.at(0), result.at(97));
    // CHECK-NEXT: distances 100 3

    // The reach grows in the middle of a chain of tiled steps.
    Field<int, 1> wave(grid, "wave", periodic());
    wave.fill([](Cell c) { return c.i; });
    wave.update(30, [](auto wave) noexcept {
      const int offset = wave(0) / 1000 % 8 + 1;
      assert(wave(offset) != wave(0));
      return wave(0) + 500;
    });
    std::printf("wave %d\n", wave.at(7));
    // CHECK-NEXT: wave 15007
  }

  Paper().Processing();
  // CHECK-NEXT: paper 12000
  follow_links();
  // CHECK-NEXT: hops 7140
}
