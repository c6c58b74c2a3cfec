/// The branch of an Env's tree that holds its Data and Buffer-only blocks.
#pragma once

#include <hpcweave/block.hpp>

#include <deque>
#include <vector>

namespace hpcweave::detail {

class BlockTree {
public:
  static constexpr Index max_blocks = Index{1} << 22;

  /// One Data block per cell of the lattice `cuts`, all under one joint, in Z-order.
  explicit BlockTree(const Cuts& cuts);

  const Box& box() const { return top_.box; }
  std::span<Block* const> blocks() const { return blocks_; }

  /// Numbers the blocks by their `keys`, and as before where those are equal. There must be no
  /// joints.
  void sort_by(std::span<const BlockId> keys);
  void insert_joints(std::size_t fanout);

  /// The block that holds `address`, or null. Tries `start`, then its siblings and their children,
  /// and only then moves up. A null `start` searches from the top.
  const Block* find(const Block* start, Address address) const;
  /// The blocks that share an address with `box`, by id.
  std::vector<const Block*> overlapping(const Box& box) const;

private:
  struct Node : Block {
    Node* parent = nullptr;
    std::vector<Node*> children;
  };

  static const Node* descend(const Node& node, Address address, const Node* searched);
  static void collect(const Node& node, const Box& box, std::vector<const Block*>& found);

  Node top_;
  std::deque<Node> nodes_; ///< the blocks by id, then the joints
  std::vector<Block*> blocks_;
};

} // namespace hpcweave::detail
