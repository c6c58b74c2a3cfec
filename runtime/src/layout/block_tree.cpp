#include <hpcweave/detail/block_tree.hpp>
#include <hpcweave/error.hpp>

namespace hpcweave::detail {

BlockTree::BlockTree(const Cuts& cuts) {
  Address counts;
  for (int axis = 0; axis < 3; ++axis) {
    if (cuts[axis].size() < 2 || !std::ranges::is_sorted(cuts[axis]))
      throw Error("an Env needs two or more ascending cuts on axis ", axis);
    counts[axis] = Index(cuts[axis].size()) - 1;
    top_.box.lo[axis] = cuts[axis].front();
    top_.box.hi[axis] = cuts[axis].back();
  }
  if (double(counts.x) * double(counts.y) * double(counts.z) > double(max_blocks))
    throw Error(counts.x, " x ", counts.y, " x ", counts.z, " blocks are more than the limit of ",
                max_blocks);

  std::vector<Address> order;
  for_each_address({{}, counts}, [&](Address position) { order.push_back(position); });
  std::ranges::sort(order, z_order_less);
  for (const Address position : order) {
    Node& node = nodes_.emplace_back();
    node.kind = BlockKind::data;
    node.id = BlockId(blocks_.size());
    for (int axis = 0; axis < 3; ++axis) {
      node.box.lo[axis] = cuts[axis][position[axis]];
      node.box.hi[axis] = cuts[axis][position[axis] + 1];
    }
    node.parent = &top_;
    top_.children.push_back(&node);
    blocks_.push_back(&node);
  }
}

void BlockTree::sort_by(std::span<const BlockId> keys) {
  std::vector<std::pair<BlockId, Box>> boxes;
  boxes.reserve(blocks_.size());
  for (const Block* block : blocks_) boxes.emplace_back(keys[block->id], block->box);
  std::ranges::stable_sort(boxes, {}, &std::pair<BlockId, Box>::first);
  for (Block* block : blocks_) block->box = boxes[block->id].second;
}

void BlockTree::insert_joints(std::size_t fanout) {
  if (fanout < 2) throw Error("a joint needs two or more children, not ", fanout);
  while (top_.children.size() > fanout) {
    std::vector<Node*> joints;
    for (Node* child : top_.children) {
      if (joints.empty() || joints.back()->children.size() == fanout) {
        joints.push_back(&nodes_.emplace_back());
        joints.back()->parent = &top_;
        joints.back()->box = child->box;
      }
      Node& joint = *joints.back();
      joint.box = {lower(joint.box.lo, child->box.lo), upper(joint.box.hi, child->box.hi)};
      joint.children.push_back(child);
      child->parent = &joint;
    }
    top_.children = std::move(joints);
  }
}

const Block* BlockTree::find(const Block* start, Address address) const {
  const Node* searched = nullptr;
  for (const Node* node = start ? &nodes_[start->id] : &top_; node; node = node->parent) {
    if (const Node* found = descend(*node, address, searched)) return found;
    searched = node;
  }
  return nullptr;
}

const BlockTree::Node* BlockTree::descend(const Node& node, Address address, const Node* searched) {
  if (!node.box.contains(address)) return nullptr;
  if (node.kind != BlockKind::empty) return &node;
  for (const Node* child : node.children)
    if (child != searched)
      if (const Node* found = descend(*child, address, nullptr)) return found;
  return nullptr;
}

std::vector<const Block*> BlockTree::overlapping(const Box& box) const {
  std::vector<const Block*> found;
  collect(top_, box, found);
  return found;
}

void BlockTree::collect(const Node& node, const Box& box, std::vector<const Block*>& found) {
  if ((node.box & box).empty()) return;
  if (node.kind != BlockKind::empty) found.push_back(&node);
  for (const Node* child : node.children) collect(*child, box, found);
}

} // namespace hpcweave::detail
