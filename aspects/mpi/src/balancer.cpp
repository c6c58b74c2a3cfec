#include "balancer.hpp"

#include <hpcweave/dsl/collect.hpp>

#include <cmath>
#include <numeric>

namespace hpcweave::mpi {
namespace {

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

} // namespace

std::optional<std::vector<BlockId>>
Balancer::review(detail::Partition& blocks, const Measured& window, const Combine& combine) {
  std::optional<std::vector<BlockId>> firsts;
  if (window.was_shortened) quiet_windows_ = 0;
  if (quiet_windows_ > 0)
    --quiet_windows_;
  else if (stays_uneven(window, blocks.task().count, combine))
    firsts = divide_anew(blocks, window, combine);
  blocks.load().time_next_window(!is_charged_ && quiet_windows_ == 0);
  return firsts;
}

bool Balancer::stays_uneven(const Measured& window, int ranks, const Combine& combine) {
  const double mine = std::ceil(std::reduce(window.costs.begin(), window.costs.end()));
  BasicReduction<Totals> totals;
  totals.contribute(window.is_charged ? Totals{{mine, mine}, {}} : Totals{{}, {mine, mine}});
  combine(totals);

  is_charged_ = totals.result().work.total > 0;
  const Spread spread = is_charged_ ? totals.result().work : totals.result().microseconds;
  const bool is_uneven = spread.most > tolerance() * spread.total / ranks &&
                         (is_charged_ || spread.most > 1e6 * least_seconds);
  uneven_reviews_ = is_uneven ? uneven_reviews_ + 1 : 0;
  if (!is_charged_ && !is_uneven) quiet_windows_ = windows_between_timings;
  return uneven_reviews_ >= (is_charged_ ? 1 : uneven_timings_to_move);
}

std::optional<std::vector<BlockId>> Balancer::divide_anew(detail::Partition& blocks,
                                                          Measured window, const Combine& combine) {
  uneven_reviews_ = 0;
  if (is_charged_ && !window.is_charged) std::ranges::fill(window.costs, 0.0);
  Collect<double> collected;
  collected.add(blocks.task().id, window.costs);
  combine(collected);

  const std::vector<double> costs = collected.value();
  std::vector<BlockId> firsts = detail::divide(costs, blocks.task().count);
  if (detail::busiest(costs, firsts) * std::sqrt(tolerance()) >
      detail::busiest(costs, blocks.firsts())) {
    if (!is_charged_) quiet_windows_ = windows_between_timings;
    return std::nullopt;
  }
  blocks.load().set_weights(costs);
  return firsts;
}

double Balancer::tolerance() const { return is_charged_ ? work_tolerance : time_tolerance; }

} // namespace hpcweave::mpi
