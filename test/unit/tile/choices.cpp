#include "shares.hpp"
#include "tuner.hpp"

#include <gtest/gtest.h>

namespace hpcweave::tile {
namespace {

/// The seconds that `runs` runs take, if `pace(way, run)` gives that of each. Way 0 goes first.
template <class Pace> double tuned_time(int runs, const Pace& pace) {
  Tuner tuner;
  double total = 0;
  for (int run = 0; run < runs; ++run) {
    const Tuner::Offer offer{.work = 1, .hope = 0.8 * tuner.pace()};
    const double seconds = pace(tuner.choose(std::array{offer, offer}, 0), run);
    tuner.record(1, tuner.is_on_trial() ? std::optional(seconds) : std::nullopt);
    total += seconds;
  }
  return total;
}

TEST(Tuner, AShortRunTriesNothing) {
  EXPECT_EQ(tuned_time(10, [](std::size_t way, int) { return way == 0 ? 1 : 3; }), 10);
}

TEST(Tuner, ALongRunSpendsLittleOnTheSlowerWay) {
  for (const std::size_t faster : {0, 1})
    EXPECT_LT(tuned_time(1000, [&](std::size_t way, int) { return way == faster ? 1 : 2; }), 1030);
}

TEST(Tuner, ADisturbedTrialIsRepeated) {
  const auto pace = [](std::size_t way, int run) { return way == 0 ? 2 : run < 20 ? 3 : 1; };
  EXPECT_LT(tuned_time(1000, pace), 1100);
}

TEST(Shares, BlocksJoinIntoFewBoxes) {
  // Two rows of three blocks, and one block above them.
  std::vector<Share> blocks{{Box::cell({0, 2, 0})}};
  for_each_address({{}, {3, 2, 1}}, [&](Address at) { blocks.push_back({Box::cell(at)}); });
  const std::vector<Share> shares = joined(blocks);
  ASSERT_EQ(shares.size(), 2);
  EXPECT_EQ(shares[0].box, (Box{{}, {3, 2, 1}}));
  EXPECT_EQ(shares[1].box, Box::cell({0, 2, 0}));
}

} // namespace
} // namespace hpcweave::tile
