/// One attempt of a step, on the device.
///
/// The layer above hands down the blocks in parts, and each part is one launch of the sweep. If a
/// thread may give up, all is written beside the current values, and the host waits after the last
/// part. It then brings the pages that were missed and tries again, or computes all blocks itself.
/// Which of these a task does is no other task's concern. If the sweep is steady, and has got
/// through with the same tables and inputs before, it is *cleared*: no thread will give up.
///
/// Parts after the first wait for messages. They are computed Aside, so that they overtake the
/// first, and the next step's messages can leave while that is still being computed.
#pragma once

#include "feed.hpp"
#include "results.hpp"
#include "strips.hpp"

namespace hpcweave::gpu {

class Attempt {
public:
  /// After `launcher.begin()`.
  Attempt(const dsl::Launcher& launcher, const dsl::AnyKernel& kernel, const SweepForm& form);

  /// See `offload`.
  BlockRange take(const BlockRange& blocks);
  /// Why the host has computed it, if it has.
  const std::optional<Obstacle>& obstacle() const { return obstacle_; }
  bool has_started() const { return has_started_; }

private:
  void describe();
  void place();
  void find_clearance();
  void open_for_writing();
  Pointer piece_records() const;
  const Feed& feed_of(std::size_t port) const { return feeds_[feed_numbers_[port]]; }
  Call call() const { return {code_, kernel_.sweep, form_.is_copied}; }
  Cutting choose_cutting() const;
  Cutting::Kind kind_of_strips() const;
  /// Those of `blocks` that have something to compute.
  Part part_of(std::span<Block* const> blocks) const;
  void launch(const Part& part);
  // These are false if the host must compute all blocks.
  bool conclude();
  bool contribute();

  const dsl::Launcher& launcher_;
  const dsl::AnyKernel& kernel_;
  const SweepForm& form_;
  Env& env_;
  Pages& pages_;

  bool has_started_ = false;
  std::optional<Obstacle> obstacle_;
  std::vector<Box> boxes_; ///< of each owned block's piece
  std::vector<Feed> feeds_;
  std::vector<std::size_t> feed_numbers_; ///< of each port; those that gather the same share one
  dsl::Needs needs_;
  std::optional<Key> clearance_; ///< to remember if no thread gives up
  const Code* code_ = nullptr;
  bool sides_may_give_up_ = false, may_give_up_ = false, reads_pages_ = false, waits_ = false;
  Pointer records_ = 0;
  std::size_t blocks_taken_ = 0;
  std::vector<Results> results_;
};

} // namespace hpcweave::gpu
