/// Blocks, the nodes of an Env's tree, and the ranges of them that a task computes.
#pragma once

#include <hpcweave/geometry.hpp>

#include <span>

namespace hpcweave {

class Env;

/// A Data block's position on the Z-order curve, from 0.
using BlockId = std::int32_t;

enum class BlockKind {
  data,        ///< holds values that this task computes
  buffer_only, ///< another task's Data block; holds the pages fetched from it
  empty,       ///< a joint of the tree
  static_data, ///< holds values that never change
  arithmetic,  ///< computes its values from their addresses
  reference,   ///< stands for other addresses
};

struct Block {
  static constexpr int no_task = -1;

  BlockKind kind = BlockKind::empty;
  BlockId id = -1; ///< of Data and Buffer-only blocks
  Box box;
  int dm_tid = no_task; ///< the task that holds the data
  int ch_tid = no_task; ///< the task that was last handed the block to compute

  /// Whether all of the block can be read here without a message.
  bool is_valid() const { return kind != BlockKind::buffer_only && kind != BlockKind::empty; }
};

namespace detail {

/// Marks a way out of a loop over blocks other than its end. The mark is a symbol, which the
/// program has only if the optimiser has left such a way in it.
[[gnu::always_inline]] inline void mark_early_exit() {
  asm volatile(".weak hpcweave_has_early_exit\n.set hpcweave_has_early_exit, 1");
}
/// False if no exception can leave the body of any loop over blocks.
bool has_early_exit();
/// The block that this thread's loop over blocks is at, if it is in one.
const Block* block_in_hand();

} // namespace detail

/// Data blocks in Z-order, as `Env::get_blocks` hands them out. Each layer of aspects divides the
/// range that the layer above gave it.
class BlockRange {
public:
  /// A loop over the range computes in the floating-point mode of the thread that began the step.
  class Iterator {
  public:
    Iterator() = default;
    Iterator(const Iterator&) = default;
    Iterator& operator=(const Iterator&) = default;
    [[gnu::always_inline]] ~Iterator() {
      if (!in_block_) return;
      detail::mark_early_exit();
      leave_early(*env_, **position_, size_);
    }

    const Block& operator*() const {
      in_block_ = true;
      enter_block(**position_);
      return **position_;
    }
    Iterator& operator++() {
      in_block_ = false;
      if (started_ != untimed) started_ = charge_time(*env_, **position_, started_);
      if (++position_ == end_) leave(*env_);
      return *this;
    }
    bool operator==(const Iterator& other) const { return position_ == other.position_; }

  private:
    friend class BlockRange;

    Env* env_ = nullptr;
    Block* const* position_ = nullptr;
    Block* const* end_ = nullptr;
    std::size_t size_ = 0;
    std::int64_t started_ = untimed; ///< set in the few steps that measure what blocks cost
    mutable bool in_block_ = false;
  };

  BlockRange() = default;
  BlockRange(Env& env, std::span<Block* const> blocks, int task)
      : env_(&env), blocks_(blocks), task_(task) {}

  Iterator begin() const {
    Iterator first = end();
    first.position_ = blocks_.data();
    if (!empty()) first.started_ = enter(*env_);
    return first;
  }
  Iterator end() const {
    Iterator last;
    last.env_ = env_;
    last.position_ = last.end_ = blocks_.data() + blocks_.size();
    last.size_ = blocks_.size();
    return last;
  }
  std::size_t size() const { return blocks_.size(); }
  bool empty() const { return blocks_.empty(); }
  Env& env() const { return *env_; }
  int task() const { return task_; }
  std::span<Block* const> blocks() const { return blocks_; }

  /// The `part`-th of `parts` consecutive pieces of about equal cost, handed to the sub-task
  /// `task() * parts + part`. Different parts may be taken concurrently.
  BlockRange share(int part, int parts) const;

  /// In the handler of an exception that has left a loop over this range, or over a part of it:
  /// hands the exception to the step, so that `refresh` throws it. See `Step::fail`.
  void fail() const;

private:
  static constexpr std::int64_t untimed = -1;

  // These take no iterator's address, so that the optimiser can follow its members.
  static std::int64_t enter(Env& env) noexcept;
  static void enter_block(const Block& block) noexcept;
  static std::int64_t charge_time(Env& env, const Block& block, std::int64_t started) noexcept;
  static void leave(Env& env) noexcept;
  static void leave_early(Env& env, const Block& block, std::size_t range_size) noexcept;

  Env* env_ = nullptr;
  std::span<Block* const> blocks_;
  int task_ = 0;
};

} // namespace hpcweave
