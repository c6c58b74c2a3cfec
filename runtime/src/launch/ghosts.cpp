#include "ghosts.hpp"

#include "buffers.hpp"

namespace hpcweave::dsl {
namespace {

constexpr std::size_t most_images = 64;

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

Ghosts::Ghosts(Store& store) : store_(store), edition_(++last_edition) {}

Ring& Ghosts::ring(const Ring::Shape& shape) {
  const auto found = std::ranges::find(rings_, shape, &Ring::shape);
  return found != rings_.end() ? *found : rings_.emplace_back(store_, shape);
}

Image& Ghosts::image(Env& readers, const Box& range, const IndexMap& map, Reach reach) {
  const Image::Shape shape{readers.epoch(), range, map, reach};
  if (const auto found = std::ranges::find(images_, shape, &Image::shape); found != images_.end()) {
    images_.splice(images_.begin(), images_, found);
    return *found;
  }
  if (images_.size() == most_images) images_.pop_back();
  return images_.emplace_front(readers, store_, shape);
}

void Ghosts::forget_fills() {
  for (Ring& ring : rings_) ring.filled_version = 0;
}

void Ghosts::revise(bool same_blocks) {
  edition_ = ++last_edition;
  if (same_blocks) return forget_fills();
  rings_.clear();
  images_.clear();
}

} // namespace hpcweave::dsl
