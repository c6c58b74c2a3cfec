#include <hpcweave/collect.hpp>
#include <hpcweave/detail/load.hpp>
#include <hpcweave/env.hpp>

#include <cmath>
#include <numeric>

namespace hpcweave::detail {
namespace {

constexpr int window_steps = 32, timed_steps = 4;
/// Time drifts slowly and is noisy, so it is reviewed less often and must stay uneven for longer.
constexpr int windows_between_timings = 7, uneven_timings_to_move = 3;
/// The busiest task's cost over the mean that is worth a move.
constexpr double work_tolerance = 1.08, time_tolerance = 1.4;
/// Below this, an imbalance costs less than the measurement's own noise.
constexpr double least_seconds = 1e-3;

struct Spread {
  double total = 0, most = 0;
};

/// Sums are of whole units, so they are exact and every task gets the same.
struct Totals {
  Spread work, microseconds;

  void add(const Totals& other) {
    work = {work.total + other.work.total, std::max(work.most, other.work.most)};
    microseconds = {microseconds.total + other.microseconds.total,
                    std::max(microseconds.most, other.microseconds.most)};
  }
  Totals value() const { return *this; }
};

double busiest(std::span<const double> costs, const std::vector<BlockId>& firsts) {
  double most = 0;
  for (std::size_t part = 0; part + 1 < firsts.size(); ++part)
    most =
        std::max(most, std::reduce(costs.begin() + firsts[part], costs.begin() + firsts[part + 1]));
  return most;
}

} // namespace

std::vector<BlockId> divide(std::span<const double> costs, int parts) {
  const double total = std::accumulate(costs.begin(), costs.end(), 0.0);
  std::vector<BlockId> firsts(parts + 1, BlockId(costs.size()));
  firsts[0] = 0;
  // A block goes to the part in which its middle falls, except that the first part, whose task
  // leads, always gets the first block.
  double before = 0;
  int part = 0;
  for (std::size_t block = 0; block < costs.size(); before += costs[block++]) {
    const double middle = total > 0 ? (before + costs[block] / 2) / total
                                    : (double(block) + 0.5) / double(costs.size());
    while (block > 0 && part + 1 < parts && middle * parts >= part + 1)
      firsts[++part] = BlockId(block);
  }
  return firsts;
}

Load::Load(std::span<Block* const> blocks) : work_(blocks.size()), seconds_(blocks.size()) {
  for (const Block* block : blocks) weight_.push_back(double(block->box.volume()));
}

void Load::shorten_window() {
  std::ranges::fill(work_, 0.0);
  steps_ = window_steps - 1;
  quiet_windows_ = 0;
}

bool Load::timing() const {
  return !charged_anywhere_ && quiet_windows_ == 0 && steps_ >= window_steps - timed_steps;
}

void Load::count_step(std::span<Block* const> blocks) {
  review_due_ = false;
  if (++steps_ < window_steps) return;
  steps_ = 0;
  review_due_ = quiet_windows_ == 0;
  quiet_windows_ = std::max(quiet_windows_ - 1, 0);

  const OwnArithmetic own;
  charged_ = std::ranges::any_of(blocks, [&](const Block* block) { return work_[block->id] > 0; });
  window_.clear();
  for (const Block* block : blocks) {
    if (charged_) weight_[block->id] = work_[block->id];
    window_.push_back(charged_ ? work_[block->id] : 1e6 * seconds_[block->id]);
    work_[block->id] = seconds_[block->id] = 0;
  }
}

std::optional<std::vector<BlockId>> Load::review(const Env& env,
                                                 const std::function<void(Reduction&)>& combine) {
  review_due_ = false;
  const double mine = std::ceil(std::reduce(window_.begin(), window_.end()));
  BasicReduction<Totals> totals;
  totals.contribute(charged_ ? Totals{{mine, mine}, {}} : Totals{{}, {mine, mine}});
  combine(totals);

  charged_anywhere_ = totals.result().work.total > 0;
  const Spread spread = charged_anywhere_ ? totals.result().work : totals.result().microseconds;
  const double tolerance = charged_anywhere_ ? work_tolerance : time_tolerance;
  const bool uneven = spread.most > tolerance * spread.total / env.task().count &&
                      (charged_anywhere_ || spread.most > 1e6 * least_seconds);
  uneven_reviews_ = uneven ? uneven_reviews_ + 1 : 0;
  if (!charged_anywhere_ && !uneven) quiet_windows_ = windows_between_timings;
  if (uneven_reviews_ < (charged_anywhere_ ? 1 : uneven_timings_to_move)) return std::nullopt;
  uneven_reviews_ = 0;

  if (charged_anywhere_ && !charged_) std::ranges::fill(window_, 0.0);
  Collect<double> collected;
  if (!window_.empty()) collected.add(*env.owned().front(), window_);
  combine(collected);
  const std::vector<double> costs = collected.value();
  std::vector<BlockId> firsts = divide(costs, env.task().count);
  if (busiest(costs, firsts) * std::sqrt(tolerance) > busiest(costs, env.firsts())) {
    if (!charged_anywhere_) quiet_windows_ = windows_between_timings;
    return std::nullopt;
  }
  weight_ = costs;
  return firsts;
}

} // namespace hpcweave::detail
