#include "scratch.hpp"

#include "circular_buffer.hpp"

#include <hpcweave/detail/cache.hpp>

namespace hpcweave::tile {
namespace {

using hpcweave::detail::cache_line;

/// Buffers that slide at the same pace follow each other around one ring.
thread_local std::vector<CircularBuffer> rings;

/// Rows of two buffers that share their place in a page would make loads wait for unrelated stores.
Index staggered(Index offset, std::size_t buffer) {
  constexpr Index page = 4096, turn = page / 2 + 3 * cache_line;
  return offset + ((Index(buffer) * turn - offset) % page + page) % page;
}

} // namespace

Scratch::Scratch(const Chain& chain, const Cutting& cutting, const Box& box)
    : axis_(chain.last_axis()), start_(box.lo[axis_]), windows_(chain.buffers.size()) {
  // Columns of one size would need no new rings.
  const Address shape = upper(box.shape(), cutting.column + chain.margin.lo + chain.margin.hi);
  std::vector<Index> paces, sizes;
  for (std::size_t i = 0; i < windows_.size(); ++i) {
    if (!chain.buffers[i].is_used()) continue;
    const ElementFormat format = chain.tracks[i / 2].store().format();
    const Buffer in_use = chain.with_copies(i, cutting.tile[axis_]);
    const Index trail = round_up(in_use.trail, axis_ == 0 ? row_unit : 1);
    Address held = shape;
    held[axis_] = trail - in_use.lead + cutting.tile[axis_];
    const Index pitch = round_up(held.x * Index(format.word), cache_line) | cache_line;
    const Window& window = windows_[i] = format.window(nullptr, pitch, held.y);

    const std::size_t ring = std::ranges::find(paces, window.stride[axis_]) - paces.begin();
    if (ring == paces.size()) {
      paces.push_back(window.stride[axis_]);
      sizes.push_back(0);
    }
    Address oldest = box.lo;
    oldest[axis_] -= trail;
    const Index before = dot(box.lo - oldest, window.stride);
    const Index offset = staggered(sizes[ring] + before, i) - before;
    places_.push_back({i, ring, offset, oldest});
    sizes[ring] = offset + window.stride.z * held.z;
  }
  rings.resize(std::max(rings.size(), sizes.size()));
  for (std::size_t ring = 0; ring < sizes.size(); ++ring) rings[ring].fit(sizes[ring]);
}

void Scratch::advance(const Box& slab) {
  Address moved;
  moved[axis_] = slab.lo[axis_] - start_;
  for (const Place& place : places_) {
    Window& window = windows_[place.buffer];
    window.origin = rings[place.ring].at(place.offset + dot(moved, window.stride)) -
                    dot(place.oldest + moved, window.stride);
  }
}

} // namespace hpcweave::tile
