#include "tiler.hpp"

#include "settings.hpp"

#include <hpcweave/detail/cache.hpp>

namespace hpcweave::tile {
namespace {

/// A chain that cannot gain this much even with light kernels is not worth a trial.
constexpr double least_gain = 1.25;

/// Wide columns compute and load so much less twice that it pays to spill into the third cache, as
/// far as each processor has a share of it.
Caches own_caches() {
  const auto [first, second, share_of_third] = hpcweave::detail::cache_sizes();
  constexpr Index most_useful = 4 << 20;
  return {first, std::max(second, std::min(share_of_third, most_useful))};
}

/// The most runs from the first on that can make a chain.
std::size_t consistent_length(std::span<const Job* const> runs) {
  if (Chain(runs).is_consistent) return runs.size();
  std::size_t length = 0;
  while (Chain(runs.first(length + 1)).is_consistent) ++length;
  return length;
}

std::pair<std::vector<const void*>, int> kind_of(const Chain& chain) {
  std::vector<const void*> kernels;
  kernels.reserve(chain.stages.size());
  for (const Stage& stage : chain.stages) kernels.push_back(&stage.job->kernel.type);
  std::ranges::sort(kernels);
  kernels.erase(std::ranges::unique(kernels).begin(), kernels.end());
  return {kernels, int(std::bit_width(chain.stages.size()))};
}

std::string describe(const Chain& chain, const Cutting& cutting) {
  const auto shape = [&](Address extents) {
    std::string text = std::to_string(extents.x);
    for (int axis = 1; axis < chain.grid.dimensions; ++axis)
      text.append("x").append(std::to_string(extents[axis]));
    return text;
  };
  return std::to_string(chain.stages.size()) + " steps at a time, in columns of " +
         shape(cutting.column) + " and tiles of " + shape(cutting.tile);
}

} // namespace

// Tasks must choose alike, so all take the smallest caches that any has. Each notes the bits from
// its size up.
const Caches& Tiler::caches(Env& env) {
  if (caches_) return *caches_;
  const auto bits = [](Index size, Index unit) {
    return ~std::uint64_t{0} << std::clamp<Index>(size / unit, 1, 63);
  };
  constexpr Index first_unit = 4 << 10, second_unit = 128 << 10;
  const Caches mine = own_caches();
  Step& step = env.begin();
  step.add_notes(2);
  step.note(0, bits(mine.first, first_unit));
  step.note(1, bits(mine.second, second_unit));
  env.run<true>([](const Block&) {});
  return caches_.emplace(std::countr_zero(step.noted(0)) * first_unit,
                         settings().cache.value_or(std::countr_zero(step.noted(1)) * second_unit));
}

/// Zero if no depth is worth a trial.
std::size_t Tiler::best_depth(std::span<const Job* const> runs, const Caches& caches) const {
  const hpcweave::detail::OwnArithmetic own;
  std::size_t best = 0;
  double best_gain = least_gain;
  for (std::size_t depth = 1; depth < runs.size();) {
    depth = std::min(runs.size(), depth + std::max<std::size_t>(1, std::bit_floor(depth) / 2));
    if (const double gain = Cutting(Chain(runs.first(depth)), caches).best_gain();
        gain > best_gain) {
      best = depth;
      best_gain = gain;
    }
  }
  return best;
}

Outcome Tiler::run(std::span<const Job* const> runs, std::optional<Index> left) {
  const Index offered = std::ssize(runs);
  if (offered == 1) return {1, false, {}};
  runs = runs.first(consistent_length(runs));
  if (runs.size() < 2)
    return {offered, false, "plain, since its fields differ in which axes are periodic"};

  const Caches& sizes = caches(runs.front()->lattice().env);
  if (!settings().depth) {
    auto depth = Index(best_depth(runs, sizes));
    if (depth == 0 && offered < settings().longest_chain()) return {offered, false, {}};
    if (depth == 0)
      return {offered, false, "plain, since its stencils are too wide for the blocks"};
    // Chains of equal length leave no short one at the end.
    if (left) depth = std::max<Index>(2, (*left - 1) / ((*left - 1) / depth + 1) + 1);
    runs = runs.first(depth);
  }

  const Chain chain(runs);
  Cutting cutting(chain, sizes);
  auto& memory = chain.grid.env.attached<Memory>();
  const auto pass = [&] { return Pass(chain, cutting, memory.halos); };
  if (!settings().depth) {
    const auto kind = kind_of(chain);
    if (!memory.verdicts.contains(kind)) memory.verdicts[kind] = pass().try_out();
    if (memory.verdicts[kind] == Pass::Verdict::too_heavy)
      return {offered, false, "plain, since arithmetic, not memory, limits its speed"};
    if (memory.verdicts[kind] == Pass::Verdict::no_room)
      return {offered, false, "plain, since memory has no room for a second copy of its fields"};
    if (memory.verdicts[kind] == Pass::Verdict::pays_uncut && !settings().tile)
      cutting.leave_slabs_uncut(chain);
  }
  if (pass().run()) return {std::ssize(runs), true, describe(chain, cutting)};
  return {std::ssize(runs), false,
          "some steps ran again plainly, since a kernel read further than before"};
}

} // namespace hpcweave::tile
