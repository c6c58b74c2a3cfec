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

/// Data blocks in Z-order, as `Env::get_blocks` hands them out. Each layer of aspects divides the
/// range that the layer above gave it.
class BlockRange {
public:
  class Iterator {
  public:
    const Block& operator*() const { return **position_; }
    Iterator& operator++() {
      if (timed_) charge_time();
      ++position_;
      return *this;
    }
    bool operator==(const Iterator& other) const { return position_ == other.position_; }

  private:
    friend class BlockRange;
    void charge_time();

    Block* const* position_ = nullptr;
    Env* timed_ = nullptr; ///< set in the few steps that measure what blocks cost
    double started_ = 0;
  };

  BlockRange() = default;
  BlockRange(Env& env, std::span<Block* const> blocks, int task)
      : env_(&env), blocks_(blocks), task_(task) {}

  Iterator begin() const;
  Iterator end() const;
  std::size_t size() const { return blocks_.size(); }
  bool empty() const { return blocks_.empty(); }
  Env& env() const { return *env_; }
  int task() const { return task_; }
  std::span<Block* const> blocks() const { return blocks_; }

  /// The `part`-th of `parts` consecutive pieces of about equal cost, handed to the sub-task
  /// `task() * parts + part`. Different parts may be taken concurrently.
  BlockRange share(int part, int parts) const;

private:
  Env* env_ = nullptr;
  std::span<Block* const> blocks_;
  int task_ = 0;
};

} // namespace hpcweave
