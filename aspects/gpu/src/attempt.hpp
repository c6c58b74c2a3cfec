/// One attempt of a step, on the device.
///
/// The layer above hands down the blocks in parts, and each part is one launch of the sweep. If a
/// thread may give up, all is written beside the current values, and the host waits after the last
/// part. It then brings the pages that were missed and tries again, or computes all blocks itself.
/// Which of these a task does is no other task's concern.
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
  void open_for_writing();
  Pointer piece_records() const;
  Cutting::Kind kind_of_strips() const;
  void launch(std::span<Block* const> blocks);
  /// False if the host must compute all blocks.
  bool conclude();

  const dsl::Launcher& launcher_;
  const dsl::AnyKernel& kernel_;
  const SweepForm& form_;
  Env& env_;
  Pages& pages_;

  bool has_started_ = false;
  std::optional<Obstacle> obstacle_;
  std::vector<Box> boxes_; ///< of each owned block's piece
  std::vector<Feed> feeds_;
  dsl::Needs needs_;
  const Code* code_ = nullptr;
  bool sides_may_give_up_ = false, may_give_up_ = false, reads_pages_ = false, waits_ = false;
  Pointer records_ = 0;
  std::size_t blocks_taken_ = 0;
  std::vector<Results> results_;
};

} // namespace hpcweave::gpu
