#include "schedule.hpp"

#include <map>

namespace hpcweave::dsl {
namespace {

/// Lines are handed out in groups of so many, which fill a vector and a cache line.
constexpr Index group = 8;

/// Part `number` of `parts`. It cuts the outer of the other two axes, unless that is too short.
Box cut(Box lines, int along, Index number, Index parts) {
  const int inner = along == 0 ? 1 : 0, outer = along == 2 ? 1 : 2;
  const Address shape = lines.shape();
  const int axis = shape[outer] >= std::min(parts, shape[inner] / group + 1) ? outer : inner;
  const Index unit = axis == inner ? group : 1, begin = lines.lo[axis], end = lines.hi[axis];
  const Index first = begin / unit, units = (end - 1) / unit + 1 - first;
  lines.lo[axis] = std::max(begin, (first + units * number / parts) * unit);
  lines.hi[axis] = std::min(end, (first + units * (number + 1) / parts) * unit);
  return lines;
}

} // namespace

Schedule::Schedule(const hpcweave::detail::Partition& env, const Shape& shape)
    : env_(env), shape_(shape), places_(env.owned().size()) {
  // The Z-order curve passes the blocks of a column in ascending order.
  std::map<Address, std::vector<const Block*>> columns;
  for (const Block* block : env.overlapping(shape.range)) {
    Address foot = block->box.lo;
    foot[shape.axis()] = 0;
    columns[foot].push_back(block);
  }
  for (auto& [foot, blocks] : columns) {
    if (shape.is_backwards()) std::ranges::reverse(blocks);
    add_column(blocks);
  }
  if (shape.is_shared) batches_ = choose_batches();
}

void Schedule::add_column(std::span<const Block* const> blocks) {
  int number = -1;
  const Block* last = nullptr;
  for (const Block* block : blocks) {
    const bool starts_leg = !last || !shape_.is_shared || block->dm_tid != last->dm_tid;
    last = block;
    number += starts_leg;
    if (!block->is_valid()) continue;
    if (starts_leg) legs_.push_back({{}, number});
    places_[env_.index_of(*block)] = {int(legs_.size() - 1), std::ssize(legs_.back().blocks)};
    legs_.back().blocks.push_back(block);
  }
  most_legs_ = std::max(most_legs_, number + 1);
}

// With n batches, tasks idle for (legs - 1) / n of their work, and pay for n rounds.
int Schedule::choose_batches() const {
  constexpr Index cells_per_round = 1 << 15, fewest_lines = 128;
  Address across = lower(env_.block_shape(), shape_.range.shape());
  across[shape_.axis()] = 1;
  const Index lines = Box{{}, across}.volume();
  const Index idle = shape_.range.volume() / env_.task().count * (most_legs_ - 1);
  Index batches = 1;
  while (batches * (batches + 1) * cells_per_round <= idle && (batches + 1) * fewest_lines <= lines)
    ++batches;
  return int(batches);
}

const Schedule::Leg* Schedule::leg_of(const Block& block) const {
  const int leg = places_[env_.index_of(block)].leg;
  return leg < 0 ? nullptr : &legs_[leg];
}

Box Schedule::share_of(const Block& block, int round) const {
  const Leg* leg = leg_of(block);
  if (!leg || round < leg->number || round >= leg->number + batches_) return {};
  const int axis = shape_.axis();
  Box lines = block.box & shape_.range;
  lines.lo[axis] = shape_.range.lo[axis];
  lines.hi[axis] = shape_.range.hi[axis];
  // Shares come in Z-order, so that a thread keeps its lines when the sweep turns back.
  const Index count = std::ssize(leg->blocks), position = places_[env_.index_of(block)].position;
  const Index share = shape_.is_backwards() ? count - 1 - position : position;
  // The batch that came last is still in cache then, too.
  const Index batch = round - leg->number;
  return cut(lines, axis, (shape_.is_backwards() ? batches_ - 1 - batch : batch) * count + share,
             batches_ * count);
}

std::vector<const Block*> Schedule::sharers(const Block& block, int round,
                                            std::span<Block* const> in_hand) const {
  if (share_of(block, round).empty()) return {};
  const auto is_idle = [&](const Block* other) { return share_of(*other, round).empty(); };
  const auto is_in_hand = [&](const Block* other) {
    return std::ranges::binary_search(in_hand, other->id, {}, &Block::id);
  };
  const std::vector<const Block*>& leg = leg_of(block)->blocks;
  const auto own = leg.begin() + places_[env_.index_of(block)].position;
  const auto earlier = std::find_if_not(std::reverse_iterator(own), leg.rend(), is_idle);
  if (earlier != leg.rend() && is_in_hand(*earlier)) return {};

  std::vector<const Block*> found{&block};
  for (const Block* later : std::span(own + 1, leg.end())) {
    if (is_idle(later)) continue;
    if (!is_in_hand(later)) break;
    found.push_back(later);
  }
  return found;
}

} // namespace hpcweave::dsl
