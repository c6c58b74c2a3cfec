/// An index space cut into blocks, and which task owns each. It is the part of an Env that knows
/// nothing of values or kernels.
#pragma once

#include <hpcweave/block.hpp>
#include <hpcweave/detail/block_tree.hpp>
#include <hpcweave/dsl/index_map.hpp>
#include <hpcweave/layer/counters.hpp>
#include <hpcweave/layer/load.hpp>
#include <hpcweave/parallel_safe.hpp>

#include <memory>

namespace hpcweave {

/// Cuts `extent` into blocks of `block_shape`; the last on each axis takes what is left. Throws
/// for an extent under 1, or more than `Env::max_blocks` blocks.
Cuts regular_cuts(Address extent, Address block_shape);

/// One of the tasks that have memory of their own.
struct Task {
  int id = 0, count = 1;
};

namespace detail {

class Partition {
public:
  static constexpr Index max_blocks = BlockTree::max_blocks;

  Partition(const Partition&) = delete;
  Partition& operator=(const Partition&) = delete;

  // The tree.

  HPCWEAVE_PARALLEL_SAFE const Box& box() const { return tree_.box(); }
  HPCWEAVE_PARALLEL_SAFE BlockId block_count() const { return BlockId(tree_.blocks().size()); }
  HPCWEAVE_PARALLEL_SAFE const Block& block(BlockId id) const { return *tree_.blocks()[id]; }
  /// The largest extent of any block on each axis.
  Address block_shape() const { return block_shape_; }
  /// Groups blocks under Empty blocks, `fanout` to each, so that a search takes logarithmic time.
  void insert_joints(std::size_t fanout = 8) { tree_.insert_joints(fanout); }
  /// The block that holds `address`, or null. `reader`, a block of any Env that the calling thread
  /// is computing, is where MMAT memorises the answer.
  HPCWEAVE_PARALLEL_SAFE const Block* find(Address address, const Block* reader = nullptr) const;
  /// The blocks that share an address with `box`, by id.
  HPCWEAVE_PARALLEL_SAFE std::vector<const Block*> overlapping(const Box& box) const {
    return tree_.overlapping(box);
  }

  // MMAT: what is memorised about accesses. It affects speed, never results.

  /// While off, every `find` searches the tree.
  void use_mmat(bool on) { mmat_enabled_ = on; }
  bool uses_mmat() const { return mmat_enabled_; }
  /// Changes whenever what was memorised may no longer hold. No two Envs ever have the same.
  std::uint64_t epoch() const { return epoch_; }

  // Owners.

  Task task() const { return task_; }
  /// This task's Data blocks.
  std::span<Block* const> owned() const { return owned_; }
  /// The place of `block` among those.
  HPCWEAVE_PARALLEL_SAFE std::size_t index_of(const Block& block) const {
    return block.id - firsts_[task_.id];
  }
  /// Each task's first block, and then the number of blocks.
  const std::vector<BlockId>& firsts() const { return firsts_; }

  /// Reports the work that a kernel did on `block`, in any one unit, for load balancing.
  HPCWEAVE_PARALLEL_SAFE void charge(const Block& block, double work) {
    load_.charge(block.id, work);
  }
  Load& load() { return load_; }

protected:
  explicit Partition(const Cuts& cuts);
  ~Partition();

  void set_owners(Task task, std::vector<BlockId> firsts);
  void forget_searches();
  Lookups count_lookups() const;
  /// For each block, the block of `leader` that holds the image of its first address, or is nearest
  /// to it. Since a task's blocks are consecutive, none comes before that of an earlier block.
  std::vector<BlockId> anchors_in(const Partition& leader, const dsl::IndexMap& map) const;
  /// Numbers the blocks anew, in the order of those blocks of `leader`. Nothing may refer to them
  /// yet.
  void number_like(const Partition& leader, const dsl::IndexMap& map);

private:
  struct Memo;

  /// The block that holds `address`, or is nearest to it.
  const Block& nearest(Address address, const Block* start) const;

  BlockTree tree_;
  Load load_;
  Address block_shape_;
  Task task_;
  std::vector<BlockId> firsts_;
  std::span<Block* const> owned_;
  std::unique_ptr<Memo[]> memos_;
  bool mmat_enabled_ = true;
  std::uint64_t epoch_ = 0;
};

} // namespace detail
} // namespace hpcweave
