/// What the blocks of one Env cost, measured over windows of steps: the work that the DSL charges
/// if it charges any, and otherwise processor time in a few steps. A layer decides what follows
/// from it.
#pragma once

#include <hpcweave/block.hpp>

#include <optional>
#include <utility>
#include <vector>

namespace hpcweave::detail {

/// Cuts `costs` into `parts` consecutive pieces of about equal sum. Piece p is [first[p],
/// first[p + 1]).
std::vector<BlockId> divide(std::span<const double> costs, int parts);
/// The greatest sum of such a piece.
double busiest(std::span<const double> costs, const std::vector<BlockId>& firsts);

class Load {
public:
  /// What this task has measured in one window.
  struct Measured {
    bool is_charged = false;    ///< otherwise the costs are microseconds
    bool was_shortened = false; ///< by `Env::reweigh`
    std::vector<double> costs;  ///< of its own blocks
  };

  explicit Load(std::span<Block* const> blocks);

  void charge(BlockId block, double work) { work_[block] += work; }
  void add_seconds(BlockId block, double seconds) { seconds_[block] += seconds; }
  /// Moves what has been measured of `block` to the block `anchor` of `other`.
  void hand_on(BlockId block, Load& other, BlockId anchor);

  /// By which blocks are shared out: their volume, until work is charged or a layer knows better.
  std::span<const double> weights() const { return weights_; }
  void set_weights(std::vector<double> weights) { weights_ = std::move(weights); }

  /// Forgets the work so far, and makes the next step a window of its own.
  void shorten_window();
  void time_next_window(bool on) { is_timed_ = on; }
  /// Whether this step's blocks should be timed.
  bool timing() const;
  /// Counts a step in which this task owned `blocks`.
  void count_step(std::span<Block* const> blocks);
  /// The window that has ended since the last call, if one has. All tasks' end in the same step.
  std::optional<Measured> take_window();

private:
  std::vector<double> work_, seconds_, weights_;
  std::optional<Measured> ended_;
  bool is_timed_ = true, is_shortened_ = false;
  int steps_ = 0;
};

} // namespace hpcweave::detail
