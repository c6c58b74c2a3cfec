#include "ghosts.hpp"

#include "buffers.hpp"

namespace hpcweave::dsl {
namespace {

std::uint64_t last_edition = 0;

/// What `reach` adds to `box`.
std::vector<Box> rim(const Box& box, Reach reach) {
  if (reach & diagonal_reach) return grown(box, reach).without(box);
  std::vector<Box> slabs;
  for (int side = 0; side < 6; ++side)
    for (const Box& slab : grown(box, reach & side_reach(side, widest_ring)).without(box))
      slabs.push_back(slab);
  return slabs;
}

/// The one of that `shape`, which is made from `arguments` if need be.
template <class Kept>
Kept& recall(std::list<Kept>& kept, const typename Kept::Shape& shape, auto&... arguments) {
  constexpr std::size_t most_kept = 64;
  if (const auto found = std::ranges::find(kept, shape, &Kept::shape); found != kept.end()) {
    kept.splice(kept.begin(), kept, found);
    return *found;
  }
  if (kept.size() == most_kept) kept.pop_back();
  return kept.emplace_front(arguments..., shape);
}

} // namespace

void Halo::build(const std::function<Parts(const Block&)>& parts_of) {
  patches_.assign(readers_.owned().size(), {});
  plan_.build([&](const Block& block) {
    std::vector<Transfer> transfers;
    const auto [boxes, origin] = parts_of(block);
    for (const Box& box : boxes)
      resolve(store_, box, origin, transfers, patches_[readers_.index_of(block)]);
    return transfers;
  });
}

void Halo::fill(const Block& block, Window to, Sources which) const {
  plan_.gather(block, store_, to, which);
  if (which != Sources::local) patches_[readers_.index_of(block)].apply(store_.boundary(), to);
}

void Ring::prepare() {
  store().reserve(grown({{}, upper(store().env().block_shape(), shape.least_block)}, shape.reach));
  if (!plan().is_current()) build([this](const Block& block) { return parts_of(block); });
}

Halo::Parts Ring::parts_of(const Block& block) const {
  if (shape.range) {
    const Box piece = block.box & *shape.range;
    if (piece.empty()) return {};
    std::vector<Box> read = rim(piece, shape.reach), boxes;
    read.push_back(piece);
    for (const Box& box : read)
      std::ranges::copy(box.without(store().elements(block)), std::back_inserter(boxes));
    return {std::move(boxes), block.box.lo};
  }
  const Box base{block.box.lo,
                 upper(lower(block.box.hi, shape.end), block.box.lo + shape.least_block)};
  std::vector<Box> boxes = rim(base, shape.reach);
  std::ranges::copy(base.without(store().elements(block)), std::back_inserter(boxes));
  return {std::move(boxes), block.box.lo};
}

void Image::prepare() {
  if (plan().is_current()) return;
  build([this](const Block& block) -> Parts {
    const Box image = image_of(block);
    if (image.empty()) return {};
    std::vector<Box> boxes = rim(image, shape.reach);
    boxes.push_back(image);
    return {std::move(boxes), image.lo};
  });
}

Window Image::gather(const Block& block, std::size_t port) const {
  const Box image = image_of(block), all = grown(image, shape.reach);
  const Window window = buffer_of_port(port, all.shape(), store().format()).from(image.lo - all.lo);
  fill(block, window);
  return window;
}

void Upstream::prepare() {
  Env& env = store_.env();
  store_.reserve(grown({{}, env.block_shape()}, side_reach(shape.sweep.first_side, shape.depth)));
  if (!halos_.empty() && halos_.back().plan().is_current()) return;
  halos_.clear();
  schedule_.emplace(env, shape.sweep);
  // A plan for each layer of blocks would take memory as the square of their number.
  const int plans = shape.sweep.is_shared ? schedule_->rounds() : 1;
  for (int round = 0; round < plans; ++round)
    halos_.emplace_back(env, store_).build([&](const Block& block) {
      return parts_of(block, round);
    });
}

Halo::Parts Upstream::parts_of(const Block& block, int round) const {
  const Schedule::Leg* leg = schedule_->leg_of(block);
  if (!leg) return {};
  const Block& first = *leg->blocks.front();
  const Box piece =
      schedule_->share_of(block, shape.sweep.is_shared ? round : leg->number) & first.box;
  if (piece.empty()) return {};
  return {before(piece).without(store_.elements(first)), first.box.lo};
}

Box Upstream::before(const Box& piece) const {
  const int axis = shape.sweep.axis();
  Box layers = piece;
  layers.lo[axis] = shape.sweep.is_backwards() ? piece.hi[axis] : piece.lo[axis] - shape.depth;
  layers.hi[axis] = layers.lo[axis] + shape.depth;
  return layers;
}

Ghosts::Ghosts(Store& store) : store_(store), edition_(++last_edition) {}

Ring& Ghosts::ring(const Ring::Shape& shape) { return recall(rings_, shape, store_); }

Upstream& Ghosts::upstream(const Upstream::Shape& shape) {
  return recall(upstreams_, shape, store_);
}

Image& Ghosts::image(Env& readers, const Box& range, const IndexMap& map, Reach reach) {
  return recall(images_, {readers.epoch(), range, map, reach}, readers, store_);
}

void Ghosts::forget_fills() {
  for (Ring& ring : rings_) ring.filled_version = 0;
}

void Ghosts::revise(bool same_blocks) {
  edition_ = ++last_edition;
  if (same_blocks) return forget_fills();
  rings_.clear();
  upstreams_.clear();
  images_.clear();
}

} // namespace hpcweave::dsl
