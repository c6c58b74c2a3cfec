#include "pass.hpp"

#include "region.hpp"
#include "timing.hpp"

#include <hpcweave/plan.hpp>

#include <list>
#include <ranges>

namespace hpcweave::tile {
namespace {

/// The plans that bring the regions of one grid their frames. Each share's first block gathers
/// those of all its regions.
class FramePlans {
public:
  /// Collective. A plan lives until the next `trim`.
  const Plan& plan(const Chain& chain, const Track& track, const Cutting& cutting,
                   const Shares& shares) {
    const Key key{track.margin, chain.unwrapped(track.store().domain()),
                  chain.grid.dimensions == 3 ? cutting.column.x : 0};
    if (const auto found = std::ranges::find(plans_, key, &Entry::key); found != plans_.end())
      plans_.splice(plans_.begin(), plans_, found);
    else
      plans_.push_front({key, Plan(chain.grid.env)});

    Plan& plan = plans_.front().plan;
    if (plan.is_current()) return plan;
    plan.build([&](const Block& block) {
      std::vector<Transfer> transfers;
      if (const Share* share = shares.led_by(block))
        for (const Box& region : cutting.regions(chain, *share))
          std::ranges::move(frame_of(chain, track, region), std::back_inserter(transfers));
      return transfers;
    });
    return plan;
  }

  /// Forgets all but those that were used last.
  void trim() {
    constexpr std::size_t most = 128;
    while (plans_.size() > most) plans_.pop_back();
  }

private:
  struct Key {
    Margin margin;
    Box limits;
    Index region_width;

    bool operator==(const Key&) const = default;
  };
  struct Entry {
    Key key;
    Plan plan;
  };
  std::list<Entry> plans_;
};

class Pass {
public:
  Pass(const Chain& chain, const Cutting& cutting, const Shares& shares)
      : chain_(chain), cutting_(cutting), shares_(shares), env_(chain.grid.env),
        site_(chain.stages.front().job->declared.site), regions_(env_.owned().size()),
        may_fail_(std::ranges::any_of(chain.stages,
                                      [](const Stage& stage) { return may_fail(*stage.job); })) {}

  /// False if any task has no room for them.
  bool copy_frames() {
    auto& known = env_.attached<FramePlans>();
    known.trim();
    std::vector<const Plan*> plans;
    plans.reserve(chain_.tracks.size());
    for (const Track& track : chain_.tracks)
      plans.push_back(&known.plan(chain_, track, cutting_, shares_));

    Step& step = env_.begin(site_);
    for (std::size_t i = 0; i < plans.size(); ++i) step.reads(chain_.tracks[i].store(), *plans[i]);
    const std::size_t no_room = step.add_notes(1);
    step.cannot_throw();
    if (may_fail_ && !has_room_for_second_copy()) step.note(no_room, 1);
    env_.run<true>([&](const Block& block) {
      try {
        copy_frames(block, plans);
      } catch (const Error&) {
        step.note(no_room, 1);
      }
    });
    return step.noted(no_room) == 0;
  }

  /// A chain that may fail keeps all old values, so that its steps can run again plainly.
  bool compute() {
    Step& step = env_.begin(site_);
    step.stands_for(std::ssize(chain_.stages));
    Index cells = 0;
    for (const Stage& stage : chain_.stages) cells += stage.job->range().volume();
    step.computes(cells);
    step.cannot_throw();
    if (may_fail_) step.may_miss();
    for (const Track& track : chain_.tracks)
      if (track.is_written) may_fail_ ? step.rewrites(track.store()) : step.writes(track.store());
    for (Reduction* reduction : chain_.stages.back().job->declared.reductions)
      step.reduces(*reduction);

    return env_.attempt([&](const Block& block) {
      const Share* share = shares_.led_by(block);
      if (!share || step.missed()) return;
      try {
        if (!compute(*share)) step.miss();
      } catch (...) {
        if (!may_fail_) throw;
        step.miss();
      }
    });
  }

private:
  bool has_room_for_second_copy() const {
    std::size_t needed = 0, available = 0;
    for (const Track& track : chain_.tracks)
      if (track.is_written) needed += track.store().element_size();
    for (const auto& pool : pools()) available += pool->available();
    return needed * Box{{}, env_.block_shape()}.volume() * env_.owned().size() <= available;
  }

  void copy_frames(const Block& block, std::span<const Plan* const> plans) {
    const Share* share = shares_.led_by(block);
    if (!share) return;
    std::vector<Region>& regions = regions_[env_.index_of(block)];
    for (const Box& box : cutting_.regions(chain_, *share)) regions.emplace_back(chain_, box);
    for (std::size_t i = 0; i < plans.size(); ++i) {
      const std::vector<Window> windows = plans[i]->sources(block, chain_.tracks[i].store());
      std::span<const Window> sources = windows;
      for (Region& region : regions) region.add_frame(sources);
    }
  }

  bool compute(const Share& share) {
    hpcweave::detail::block_in_hand = nullptr; // it has all of the share's
    const std::int64_t start = thread_nanoseconds();
    for (Region& region : regions_[env_.index_of(*share.first)])
      if (!region.run(cutting_)) return false;
    if (env_.task().count > 1 && env_.leader().load().timing())
      spread_time(share, thread_nanoseconds() - start);
    return true;
  }

  /// The loop over blocks charges all of a share's time to its first, which would mislead a
  /// balancer.
  void spread_time(const Share& share, std::int64_t nanoseconds) {
    const hpcweave::detail::OwnArithmetic own;
    const double seconds = 1e-9 * double(nanoseconds);
    env_.load().add_seconds(share.first->id, -seconds);
    for (const Block* block : env_.overlapping(share.box))
      env_.load().add_seconds(block->id,
                              seconds * double(block->box.volume()) / double(share.box.volume()));
  }

  const Chain& chain_;
  const Cutting& cutting_;
  const Shares& shares_;
  Env& env_;
  std::source_location site_;
  std::vector<std::vector<Region>> regions_; ///< for each owned block, of the share that it leads
  bool may_fail_;
};

void make_swaps(auto&& swaps) {
  for (const auto& [a, b] : swaps) a->store().swap_values(b->store());
}

} // namespace

// With the swaps made first, each track's values start in the Store in which they are to end.
PassResult run_pass(const Chain& chain, const Cutting& cutting, const Shares& shares) {
  make_swaps(chain.swaps);
  Pass pass(chain, cutting, shares);
  const bool has_room = pass.copy_frames();
  if (has_room && pass.compute()) return PassResult::done;
  make_swaps(std::views::reverse(chain.swaps));
  return has_room ? PassResult::failed : PassResult::no_room;
}

} // namespace hpcweave::tile
