/// What an Env's blocks cost, and how to divide them so that tasks finish together.
#pragma once

#include <hpcweave/block.hpp>

#include <functional>
#include <optional>
#include <vector>

namespace hpcweave {
class Reduction;
}

namespace hpcweave::detail {

/// Cuts `costs` into `parts` consecutive pieces of about equal sum. Piece p is [first[p],
/// first[p + 1]).
std::vector<BlockId> divide(std::span<const double> costs, int parts);

/// Measures cost over windows of steps: the work that the DSL charges if it charges any, and
/// otherwise processor time in a few steps.
class Load {
public:
  explicit Load(std::span<Block* const> blocks);

  void charge(BlockId block, double work) { work_[block] += work; }
  void add_seconds(BlockId block, double seconds) { seconds_[block] += seconds; }
  double weight(BlockId block) const { return weight_[block]; }

  /// Forgets the work so far, and makes the next step a window of its own.
  void shorten_window();
  /// Whether this step's blocks should be timed.
  bool timing() const;
  /// Counts a step in which this task owned `blocks`.
  void count_step(std::span<Block* const> blocks);
  /// Whether the last step ended a window that tasks should compare. The same on every task.
  bool review_due() const { return review_due_; }
  /// Collective. Each task's first block under a clearly better division, if there is one.
  std::optional<std::vector<BlockId>> review(const Env& env,
                                             const std::function<void(Reduction&)>& combine);

private:
  std::vector<double> work_, seconds_, weight_;
  std::vector<double> window_; ///< cost of this task's blocks in the last window
  bool charged_ = false, charged_anywhere_ = false, review_due_ = false;
  int steps_ = 0, quiet_windows_ = 0, uneven_reviews_ = 0;
};

} // namespace hpcweave::detail
