#include "tiler.hpp"

#include "pass.hpp"
#include "settings.hpp"
#include "timing.hpp"
#include "tuner.hpp"

namespace hpcweave::tile {
namespace {

using hpcweave::detail::OwnArithmetic;
using Runs = std::span<const Job* const>;

/// The ways to run kernels: in chains that fit the second cache or the third, or one by one.
enum Way : std::size_t { in_second_cache, in_third_cache, plainly, way_count };

/// By a Cutting's cost: a chain is the first choice; it is the second, if memory is then seen to
/// limit plain steps; it is worth a trial some time.
constexpr double surely_pays = 0.65, likely_pays = 0.75, may_pay = 0.9;

/// Timings are noisy, so a chain must beat plain steps by this factor to be kept.
constexpr double handicap_of_chains = 1.08;

/// The kernels that are waiting, and roughly how many runs of them.
using Kind = std::pair<std::vector<const void*>, int>;

/// What has been learned of one grid.
struct Experience {
  std::map<Kind, Tuner> tuners;
  double pace_of_memory = 0;
};

auto in_own_arithmetic(const auto& work) {
  const OwnArithmetic own;
  return work();
}

/// The most runs from the first on that can make a chain.
std::size_t consistent_length(Runs runs) {
  if (Chain(runs).is_consistent) return runs.size();
  std::size_t length = 0;
  while (Chain(runs.first(length + 1)).is_consistent) ++length;
  return length;
}

Kind kind_of(Runs runs) {
  std::vector<const void*> kernels;
  for (const Job* job : runs)
    if (std::ranges::count(kernels, &job->kernel.type) == 0) kernels.push_back(&job->kernel.type);
  std::ranges::sort(kernels);
  constexpr std::size_t many = 16;
  return {kernels, int(std::bit_width(std::min(runs.size(), many)))};
}

/// The bytes that plain steps would stream.
double work_of(Runs runs) {
  double bytes = 0;
  for (const Job* job : runs) bytes += double(streamed_bytes(*job) * job->range().volume());
  return bytes;
}

/// Zero if there is no such way. What a system says of its third cache is only a reason to try it.
Index cache_for(Way way, const Caches& caches) {
  constexpr Index most_useful = 8 << 20;
  if (way == in_second_cache) return settings().cache.value_or(caches.second * 3 / 4);
  if (settings().cache || caches.third < caches.second) return 0;
  return std::min(caches.third, most_useful);
}

struct Depth {
  std::size_t runs = 0; ///< zero if none is worth a trial
  double cost = may_pay;
};

Depth best_depth(Runs runs, const Shares& shares, Index cache, std::optional<Index> left) {
  Depth best;
  for (std::size_t depth = 1; depth < runs.size() && cache > 0;) {
    depth = std::min(runs.size(), depth + std::max<std::size_t>(1, std::bit_floor(depth) / 2));
    if (const double cost = Cutting(Chain(runs.first(depth)), shares, cache).cost; cost < best.cost)
      best = {depth, cost};
  }
  // Chains of equal length leave no short one at the end.
  if (left && best.runs > 0) best.runs = std::max<Index>(2, evened(*left, Index(best.runs)));
  return best;
}

std::string describe(const Chain& chain, const Cutting& cutting) {
  const auto shape = [&](Address extents) {
    std::string text = std::to_string(extents.x);
    for (int axis = 1; axis < chain.grid.dimensions; ++axis)
      text.append("x").append(std::to_string(extents[axis]));
    return text;
  };
  return std::to_string(chain.stages.size()) + " steps at a time, in columns of " +
         shape(cutting.column) + " and tiles of " + shape(lower(cutting.tile, cutting.column));
}

Outcome run_chain(Runs runs, const Shares& shares, Index cache) {
  const Chain chain(runs);
  const Cutting cutting = in_own_arithmetic([&] { return Cutting(chain, shares, cache); });
  switch (run_pass(chain, cutting, shares)) {
  case PassResult::done: return {std::ssize(runs), true, describe(chain, cutting)};
  case PassResult::no_room:
    return {std::ssize(runs), false, "plain, since memory has no room for copies of its fields"};
  default:
    return {std::ssize(runs), false,
            "some steps ran again plainly, since a kernel read further than before"};
  }
}

/// What `way` might do, beside the one that `tuner` has chosen.
Tuner::Offer prospect(Way way, std::span<const Depth> depths, const Tuner& tuner, double memory) {
  const double pace = tuner.pace(), cost = depths[way].cost;
  // A chain seldom spends over a quarter of its time on copies and on computing cells twice. Plain
  // steps prefetch, and write where they have just read, so they may take half of `memory`'s time.
  // A long run tries them in any case.
  if (way == plainly) return {.hope = std::clamp(memory / 2, 0.75 * pace, 0.97 * pace)};
  if (tuner.chosen() == plainly)
    return {.hope = pace - (1 - cost) * memory,
            .is_likely = cost < likely_pays && pace < 1.3 * memory};
  // Any guess may be wrong by a tenth.
  return {.hope = pace * std::min(cost / depths[tuner.chosen()].cost, 0.9)};
}

/// Of a way, for the runs in hand.
struct Choice {
  Way way = plainly;
  std::size_t runs = 0;
  Tuner* tuner = nullptr; ///< null if no chain is worth a trial
};

Choice choose(Runs runs, std::optional<Index> left, const Shares& shares, Experience& experience) {
  const OwnArithmetic own;
  const Kind kind = kind_of(runs);
  std::array<Depth, way_count> depths;
  for (const Way way : {in_second_cache, in_third_cache})
    depths[way] = best_depth(runs, shares, cache_for(way, shares.caches), left);
  const Way cheapest =
      depths[in_third_cache].cost < depths[in_second_cache].cost ? in_third_cache : in_second_cache;
  if (depths[cheapest].runs == 0) return {plainly, runs.size()};
  depths[plainly] = {std::min(runs.size(), 2 * kind.first.size()), 1};

  Tuner& tuner = experience.tuners[kind];
  std::array<Tuner::Offer, way_count> offers;
  for (const Way way : {in_second_cache, in_third_cache, plainly}) {
    offers[way] = prospect(way, depths, tuner, experience.pace_of_memory);
    offers[way].work = work_of(runs.first(depths[way].runs));
    offers[way].is_likely &= way == cheapest;
  }
  offers[plainly].work *= 2; // their first run may move each field, to make room for its rings
  const auto way =
      Way(tuner.choose(offers, depths[cheapest].cost < surely_pays ? cheapest : plainly));
  if (depths[way].runs == 0) return {plainly, runs.size()};
  return {way, way == plainly && !tuner.is_on_trial() ? runs.size() : depths[way].runs, &tuner};
}

} // namespace

void run_some(Runs runs, std::optional<Index> left,
              const std::function<void(const Outcome&)>& finish) {
  const Index offered = std::ssize(runs);
  if (offered == 1) return finish({1, false, {}});
  runs = runs.first(consistent_length(runs));
  if (runs.size() < 2)
    return finish({offered, false, "plain, since its fields differ in which axes are periodic"});

  Lattice& grid = runs.front()->lattice();
  const Shares& shares = Shares::of(grid);
  if (settings().depth)
    return finish(run_chain(runs, shares, cache_for(in_second_cache, shares.caches)));

  auto& experience = grid.env.attached<Experience>();
  const auto [way, length, tuner] = choose(runs, left, shares, experience);
  runs = runs.first(length);
  if (!tuner)
    return finish({std::ssize(runs), false,
                   offered < settings().longest_chain()
                       ? ""
                       : "plain, since its stencils are too wide for the caches"});

  const Store& store = *runs.front()->declared.accesses.front().store;
  const double work = in_own_arithmetic([&] { return work_of(runs); });
  const std::int64_t start = thread_nanoseconds();
  if (way != plainly)
    finish(run_chain(runs, shares, cache_for(way, shares.caches)));
  else
    finish({std::ssize(runs), false,
            tuner->is_on_trial() ? "some steps ran plainly, to compare their speed"
                                 : "plain, since that was found to be faster"});

  const OwnArithmetic own;
  std::optional<double> seconds;
  if (tuner->is_on_trial()) seconds = longest_time(grid.env, thread_nanoseconds() - start);
  if (seconds && way != plainly) *seconds *= handicap_of_chains;
  tuner->record(work, seconds);
  if (experience.pace_of_memory == 0) experience.pace_of_memory = pace_of_memory(grid, store);
}

} // namespace hpcweave::tile
