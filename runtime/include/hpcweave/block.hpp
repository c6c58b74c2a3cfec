/// Blocks, the nodes of an Env's tree.
#pragma once

#include <hpcweave/geometry.hpp>

#include <array>
#include <span>

namespace hpcweave {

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

/// Where blocks begin and end on each axis, ascending: n + 1 entries give n blocks.
using Cuts = std::array<std::vector<Index>, 3>;

namespace detail {

/// The block that this thread's loop over blocks is at, if it is in one.
inline constinit thread_local const Block* block_in_hand = nullptr;

} // namespace detail
} // namespace hpcweave
