// Tiling needs no DSL: these kernels are written on a Lattice itself.
#include "chain.hpp"

#include <hpcweave/aspects/tile.hpp>
#include <hpcweave/layer/counters.hpp>

#include <gtest/gtest.h>

#include <cstdlib>

namespace hpcweave::tile {
namespace {

using namespace dsl;

/// Reads `Left` cells to the left and one to the right.
template <Index Left> struct Mix {
  static constexpr bool is_detached = true;

  static Survey survey() {
    return {.may_throw = false, .possible = {reach_of(-Left, 0, 0) | reach_of(1, 0, 0), 0}};
  }
  static unsigned of(unsigned left, unsigned right) { return 3 * left + right + 1; }
  void operator()(Piece& piece) const {
    const auto* in = piece.in<unsigned>(0);
    for (Index x = 0; x < piece.box.volume(); ++x)
      piece.out<unsigned>(1)[x] = of(in[x - Left], in[x + 1]);
  }
};

class Tiling : public testing::Test {
protected:
  static constexpr Index cells = 200;

  Tiling() {
    setenv("HPCWEAVE_TILE_DEPTH", "6", 1);
    const SideRule wraps{SideRule::Kind::periodic, {}};
    u.set_rules({wraps, wraps});
    for (Index x = 0; x < cells; ++x) u.store().set({x, 0, 0}, &(plain[x] = unsigned(x * x)));
  }

  template <Index Left> Kernel<Mix<Left>> mix() {
    return {{*lattice, u.store().domain()}, {reads(u), overwrites(u)}, {}, {}};
  }
  template <Index Left> void mix_plainly() {
    const std::vector<unsigned> old = plain;
    for (Index x = 0; x < cells; ++x)
      plain[x] = Mix<Left>::of(old[(x + cells - Left) % cells], old[(x + 1) % cells]);
  }

  std::shared_ptr<Lattice> lattice =
      std::make_shared<Lattice>(1, Address{cells, 1, 1}, regular_cuts({cells, 1, 1}, {48, 1, 1}));
  LatticeField u{lattice, "u", sizeof(unsigned)};
  std::vector<unsigned> plain = std::vector<unsigned>(cells);
};

TEST_F(Tiling, EachStageComputesWhatThoseAfterItRead) {
  const auto near = mix<1>();
  const auto far = mix<3>();
  SideHistory sides;
  const Job first(AnyKernel(near), 1, {}, sides), second(AnyKernel(far), 2, {}, sides);
  const Chain chain(std::vector{&first, &second, &second});
  EXPECT_TRUE(chain.wraps[0]);
  EXPECT_EQ(chain.stages[2].margin, Margin{});
  EXPECT_EQ(chain.stages[0].margin, (Margin{{6, 0, 0}, {2, 0, 0}}));
  EXPECT_EQ(chain.margin, (Margin{{7, 0, 0}, {3, 0, 0}}));
}

TEST_F(Tiling, QueuedLaunchesRunInFewStepsAndGiveThePlainValues) {
  const SelfContained callables;
  for (int round = 0; round < 6; ++round) {
    ASSERT_TRUE(submit(mix<1>(), 1) && submit(mix<3>(), 1));
    mix_plainly<1>();
    mix_plainly<3>();
  }
  queue().flush("the test ends");
  EXPECT_EQ(lattice->env.statistics().steps, 2);
  for (Index x = 0; x < cells; ++x) {
    unsigned value = 0;
    u.store().get({x, 0, 0}, &value);
    ASSERT_EQ(value, plain[x]) << x;
  }
}

} // namespace
} // namespace hpcweave::tile
