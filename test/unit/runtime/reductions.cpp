#include <hpcweave/dsl/collect.hpp>
#include <hpcweave/lanes.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace hpcweave {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

double exact(const std::vector<double>& terms) {
  detail::ExactSum sum;
  for (const double term : terms) sum.add(term);
  return sum.value();
}

TEST(ExactSum, OfTwoTermsIsTheHardwaresSum) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 100000; ++trial) {
    const auto a = std::bit_cast<double>(random());
    const double b =
        std::ldexp(double(std::int64_t(random())), std::ilogb(a) - int(random() % 130));
    if (!std::isfinite(a) || !std::isfinite(b)) continue;
    ASSERT_EQ(exact({a, b}), a + b) << std::hexfloat << a << " + " << b;
  }
}

TEST(ExactSum, MatchesIntegerArithmeticHoweverItIsSplit) {
  std::mt19937_64 random(2);
  std::array<detail::ExactSum, 7> parts;
  __extension__ __int128 expected = 0;
  for (int i = 0; i < 10000; ++i) {
    const std::int64_t significand = std::int64_t(random()) >> 11;
    const int shift = int(random() % 50);
    expected += decltype(expected)(significand) * (std::int64_t{1} << shift);
    parts[random() % parts.size()].add(std::ldexp(double(significand), shift));
  }
  detail::ExactSum sum;
  for (const auto& part : parts) sum.add(part);
  EXPECT_EQ(sum.value(), double(expected));
}

TEST(ExactSum, KeepsWhatCancellationAndOverflowWouldLose) {
  EXPECT_EQ(exact({1e308, 1e308, 5e-324, -1e308, -1e308}), 5e-324);
  EXPECT_EQ(exact({1, 0x1p-53, 0x1p-900}), 1 + 0x1p-52);
  EXPECT_EQ(exact({1, 0x1p-53}), 1);
  EXPECT_EQ(exact({}), 0);
  EXPECT_EQ(exact({-1e308, -1e308}), -infinity);
  EXPECT_EQ(exact({infinity, 1}), infinity);
  EXPECT_TRUE(std::isnan(exact({infinity, -infinity})));
}

/// Offers `rows` of terms to a Min.
Min<double> least_of(const std::vector<std::vector<double>>& rows) {
  Min<double> least;
  Lanes lanes(least, Index(rows[0].size()));
  for (std::size_t y = 0; y < rows.size(); ++y)
    for (std::size_t x = 0; x < rows[y].size(); ++x) lanes.at(Index(x), Index(y)).offer(rows[y][x]);
  lanes.flush([](Index x, Index y) { return Address{x, y, 0}; });
  least.finish();
  return least;
}

TEST(Min, GivesTheFirstOfEqualValues) {
  const Min<double> least = least_of({{5, 4, 1}, {1, 1, 7}});
  EXPECT_EQ(least.value(), 1);
  EXPECT_EQ(least.location(), (Address{2, 0, 0}));
}

TEST(Min, DoesNotHideANaN) {
  const Min<double> least = least_of({{5, 4}, {-9, NAN}, {NAN, -20}});
  EXPECT_TRUE(std::isnan(least.value()));
  EXPECT_EQ(least.location(), (Address{1, 1, 0}));
}

TEST(Collect, OrdersItemsByBlock) {
  Collect<int> items;
  items.add(Block{.id = 7, .box = {}}, 1);
  items.add(Block{.id = 2, .box = {}}, 2);
  items.add(Block{.id = 7, .box = {}}, 3);
  items.finish();
  EXPECT_EQ(items.value(), (std::vector{2, 1, 3}));
}

} // namespace
} // namespace hpcweave
