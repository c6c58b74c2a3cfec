#include <hpcweave/dsl/bins.hpp>
#include <hpcweave/dsl/collect.hpp>
#include <hpcweave/dsl/segments.hpp>
#include <hpcweave/lanes.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <map>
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

double term_at(Address at) {
  return std::ldexp(std::sin(double(at.x + 1000 * at.y + 77 * at.z)), int(at.x * at.x % 13));
}

/// The rule, as the manual states it.
double sum_by_the_rule(const Box& range, Index period) {
  std::map<Address, std::array<double, 64>> segments;
  for (Index i = 0; i < range.volume(); ++i) {
    const Address at = range.address_at(i);
    const Index place = at.x % period % 64;
    segments[{at.x - place, at.y, at.z}][place] = term_at(at);
  }
  std::vector<double> sums;
  for (auto& [first, places] : segments) {
    for (int half = 32; half > 0; half /= 2)
      for (int i = 0; i < half; ++i) places[i] += places[i + half];
    sums.push_back(places[0]);
  }
  return exact(sums);
}

/// Boxes that fill `box`, in any order. Their sides need not line up.
std::vector<Box> pieces_of(const Box& box, std::mt19937_64& random, const auto& allowed_cut) {
  std::vector<Box> pieces{box};
  for (auto cuts = random() % 30; cuts > 0; --cuts) {
    Box &piece = pieces[random() % pieces.size()], other = piece;
    const int axis = int(random() % 5) % 3;
    const Index cut = allowed_cut(axis, piece.lo[axis] + Index(random() % piece.shape()[axis]));
    if (cut <= piece.lo[axis]) continue;
    piece.hi[axis] = other.lo[axis] = cut;
    pieces.push_back(other);
  }
  std::ranges::shuffle(pieces, random);
  return pieces;
}

void add_piece(Sum<double>& total, const Box& piece, dsl::Segments segments, dsl::Seams* seams) {
  dsl::RowSums sums(total, piece, segments, seams);
  const Index width = piece.shape().x;
  for (Index row = piece.volume() / width - 1; row >= 0; --row) {
    for (Index x = 0; x < width; ++x) sums.terms()[x] = term_at(piece.address_at(row * width + x));
    sums.add_row(row);
  }
  sums.flush();
}

/// What a layer does for two tasks. Returns the bytes that each sends.
std::size_t combine_tasks(Reduction& one, Reduction& other) {
  std::size_t bytes = 0;
  do {
    bytes += one.partial().size();
    EXPECT_EQ(one.partial().size(), other.partial().size());
    one.merge(one.partial().data(), other.partial().data());
    std::ranges::copy(one.partial(), other.partial().begin());
    other.next_round();
  } while (one.next_round());
  if (Bytes* items = one.items()) ByteWriter(*items).raw(*other.items());
  one.finish();
  return bytes;
}

TEST(Segments, GiveTheRulesBitsHoweverARangeIsCut) {
  std::mt19937_64 random(3);
  const auto below = [&](Index end) { return Index(random() % end); };
  for (int trial = 0; trial < 400; ++trial) {
    const Address first{below(200), below(3), below(3)};
    const Box range{first, first + Address{1 + below(500), 1 + below(4), 1 + below(2)}};
    const dsl::Segments segments{trial % 2 == 0 ? 1024 : 1 + below(300)};
    const double expected = sum_by_the_rule(range, segments.period);

    Sum<double> total;
    const auto between = [&](int axis, Index at) { return axis == 0 ? segments.begin(at) : at; };
    for (const Box& piece : pieces_of(range, random, between))
      add_piece(total, piece, segments, nullptr);
    total.finish();
    ASSERT_EQ(total.value(), expected) << "trial " << trial;

    std::array<Sum<double>, 2> totals;
    std::array<dsl::Seams, 2> seams{{{totals[0], range}, {totals[1], range}}};
    for (const Box& piece : pieces_of(range, random, [](int, Index at) { return at; })) {
      const Index task = below(3) / 2;
      add_piece(totals[task], piece, segments, &seams[task]);
    }
    combine_tasks(seams[0], seams[1]);
    ASSERT_EQ(totals[0].value(), expected) << "trial " << trial;
  }
}

template <class R> dsl::ArrayReduction array_of(std::vector<R>& bins) {
  return dsl::ArrayReduction(std::span(bins), std::source_location::current());
}

/// One batch, in which `kernel(i, bins)` stands for each element.
template <class R> void give(dsl::ArrayReduction& array, Index count, const auto& kernel) {
  const dsl::Tally<R> tally(array, false);
  for (Index i = 0; i < count; ++i) {
    dsl::Entry<R> entry = tally.entry({i, 0, 0});
    kernel(i, dsl::Bins<R>(entry));
    tally.put(i, entry);
  }
  tally.add_batch(count);
  tally.close();
}

TEST(Bins, AddExactlyInEveryPatternOfIndicesAndSizes) {
  std::mt19937_64 random(4);
  for (int trial = 0; trial < 120; ++trial) {
    std::vector<Sum<double>> bins(150), others(150);
    std::vector<std::vector<double>> terms(bins.size());
    std::array tasks{array_of(bins), array_of(others)};
    const int spread = std::array{1, 14, 20, 30, 900}[trial % 5];
    const int lowest = std::array{-10, -1100, 100}[trial % 3];
    const auto give_term = [&](Index bin, auto sums) {
      const double size = std::ldexp(double(random() >> 11), lowest - 52 + int(random() % spread));
      const double term = random() % 50 == 0 ? 0 : trial % 2 == 0 || random() % 2 ? size : -size;
      sums[bin] += term;
      terms[bin].push_back(term);
    };
    for (int batch = 0; batch < 100; ++batch) {
      const auto first = Index(random() % 20), pattern = Index(random() % 4);
      give<Sum<double>>(tasks[random() % 2], Index(random() % 130), [&](Index i, auto sums) {
        if (pattern < 3) return give_term(first + (pattern > 0 ? i : 0), sums);
        for (auto count = random() % 3; count > 0; --count) give_term(Index(random() % 150), sums);
      });
    }
    combine_tasks(tasks[0], tasks[1]);
    for (std::size_t bin = 0; bin < bins.size(); ++bin)
      ASSERT_EQ(bins[bin].value(), exact(terms[bin])) << "trial " << trial << ", bin " << bin;
  }
}

TEST(Bins, KeepInfinitiesAndNaNsToTheirOwnBin) {
  std::vector<Sum<double>> bins(4);
  dsl::ArrayReduction array = array_of(bins);
  const std::array<double, 8> terms{1, infinity, infinity, NAN, 2, 1, -infinity, 1};
  give<Sum<double>>(array, 8, [&](Index i, auto sums) { sums[i % 4] += terms[i]; });
  array.finish();
  EXPECT_EQ(bins[0].value(), 3);
  EXPECT_EQ(bins[1].value(), infinity);
  EXPECT_TRUE(std::isnan(bins[2].value()) && std::isnan(bins[3].value()));
}

TEST(Bins, AreSmallInMessagesAndLogs) {
  std::vector<Sum<double>> bins(4096), others(4096);
  std::array tasks{array_of(bins), array_of(others)};
  give<Sum<double>>(tasks[1], 256, [](Index i, auto sums) { sums[16 * i] += 0.1 * double(i); });
  EXPECT_LE(combine_tasks(tasks[0], tasks[1]), 41 * bins.size());
  const Bytes saved = tasks[0].save();
  EXPECT_EQ(saved.size(), sizeof(double) * bins.size());
  tasks[1].load(saved);
  EXPECT_EQ(others[32].value(), 0.2);
}

TEST(Bins, RefuseEveryIndexOutOfRange) {
  for (const Index size : {0, 10})
    for (const Index index : {size, Index{-1}, Index{1} << 32, dsl::Table::no_bin}) {
      const auto expect_error = [&]<class R>(std::vector<R> bins, const auto& kernel) {
        dsl::ArrayReduction array = array_of(bins);
        EXPECT_THROW(give<R>(array, 16, kernel), Error) << index << " of " << size;
      };
      const auto add = [&](Index, auto sums) { sums[index] += 0; };
      expect_error(std::vector<Sum<int>>(size), add);
      expect_error(std::vector<Sum<float>>(size), add);
      expect_error(std::vector<Min<int>>(size), [&](Index, auto least) { least[index].offer(0); });
    }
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
