/// The blocks that a task computes in one step, and the loop over them.
#pragma once

#include <hpcweave/block.hpp>

namespace hpcweave {

class Env;

namespace detail {

/// False if the optimiser has left no way out of any loop over blocks but its end.
bool may_leave_a_loop_early();
/// In a kernel: all the blocks of this thread's loop.
std::span<Block* const> blocks_in_hand();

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
      if (in_block_) leave_early(*env_, **position_, size_);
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
    if (!empty()) first.started_ = enter(*env_, blocks_);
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
  static std::int64_t enter(Env& env, std::span<Block* const> blocks) noexcept;
  static void enter_block(const Block& block) noexcept;
  static std::int64_t charge_time(Env& env, const Block& block, std::int64_t started) noexcept;
  static void leave(Env& env) noexcept;
  static void leave_early(Env& env, const Block& block, std::size_t range_size) noexcept;

  Env* env_ = nullptr;
  std::span<Block* const> blocks_;
  int task_ = 0;
};

} // namespace hpcweave
