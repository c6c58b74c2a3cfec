#include <hpcweave/dsl/resumed.hpp>
#include <hpcweave/sgrid/detail/grid_state.hpp>

#include <cmath>
#include <numeric>
#include <set>

namespace hpcweave::sgrid::detail {
namespace {

/// Long rows suit vector loops and prefetchers. Large blocks have few ghosts, and many blocks feed
/// many tasks, so both grow with the grid in turn: up to 8 blocks of 2^12 cells, 8 of up to 2^15,
/// 16 of up to 2^16, 256 of up to 2^18, and then any number. In three dimensions ghosts weigh more,
/// so 16 blocks grow to 2^20 cells.
Address default_block(const GridShape& shape) {
  const Address& n = shape.cells;
  const double volume = double(n.x) * double(n.y) * double(n.z);
  const auto share = [&](int blocks, double most) { return std::min(volume / blocks, most); };
  double large = std::max(share(16, 0x1p16), share(256, 0x1p18));
  if (dsl::began_in_version_1) large = std::max(share(16, 0x1p17), share(64, 0x1p19));
  if (shape.dimensions == 3) large = share(16, 0x1p20);
  const auto target = Index(std::max({0x1p12, share(8, 0x1p15), large}));
  Address block = ones;
  block.x = std::min(n.x, std::max<Index>(shape.dimensions == 3 ? 512 : 1024, target / n.y / n.z));
  const Index rows = std::max<Index>(1, target / block.x);
  block.y =
      std::min(n.y, shape.dimensions == 3 ? std::max(Index(std::sqrt(rows)), rows / n.z) : rows);
  block.z = std::min(n.z, std::max<Index>(1, rows / block.y));

  // Blocks of about equal size waste the least of their equal buffers.
  for (int axis = 0; axis < 3; ++axis) {
    const Index count = (n[axis] - 1) / block[axis] + 1;
    block[axis] = (n[axis] - 1) / count + 1;
  }
  return block;
}

Index largest_block(const Cuts& cuts) {
  Index volume = 1;
  for (const std::vector<Index>& axis : cuts) {
    Index widest = 0;
    for (std::size_t i = 1; i < axis.size(); ++i) widest = std::max(widest, axis[i] - axis[i - 1]);
    volume *= widest;
  }
  return volume;
}

// Blocks keep their order on the Z-order curve as long as all axes are treated alike.

/// Joins blocks in pairs along each axis. False if there is only one.
bool merge_blocks(Cuts& cuts) {
  const Cuts before = cuts;
  for (std::vector<Index>& axis : cuts) {
    std::vector<Index> kept;
    for (std::size_t i = 0; i + 1 < axis.size(); i += 2) kept.push_back(axis[i]);
    kept.push_back(axis.back());
    axis = std::move(kept);
  }
  return cuts != before;
}

void split_blocks(Cuts& cuts) {
  for (std::vector<Index>& axis : cuts) {
    std::vector<Index> halves{axis.front()};
    for (const Index end : std::span(axis).subspan(1)) {
      if (end - halves.back() > 1) halves.push_back(std::midpoint(halves.back(), end));
      halves.push_back(end);
    }
    axis = std::move(halves);
  }
}

} // namespace

Cuts block_cuts(const GridShape& shape) {
  for (int axis = 0; axis < shape.dimensions; ++axis) {
    if (shape.cells[axis] < 1)
      throw Error("a grid needs at least 1 cell along ", "xyz"[axis], ", not ", shape.cells[axis]);
    if (!(shape.size[axis] >= 0) || !std::isfinite(shape.size[axis] + shape.origin[axis]))
      throw Error("a grid cannot have size ", shape.size[axis], " from ", shape.origin[axis],
                  " along ", "xyz"[axis]);
  }
  Address block = default_block(shape);
  for (int axis = 0; axis < shape.dimensions; ++axis)
    if (shape.block[axis] != 0) block[axis] = shape.block[axis];
  Cuts cuts = regular_cuts(shape.cells, block);
  for (int axis = 0; axis < shape.dimensions; ++axis) ++cuts[axis].back();
  return cuts;
}

dsl::Segments segments_of(const GridShape& shape) { return {default_block(shape).x}; }

dsl::Segments GridState::segments_under(const IndexMap& to_this, const GridShape& other) const {
  const Index ratio = to_this.times.x, period = segments.period / ratio;
  const bool fits = period * ratio == segments.period && period >= dsl::Segments::length;
  return fits ? dsl::Segments{period} : segments_of(other);
}

void GridState::set_segments(dsl::Segments given) {
  segments = given;
  for (BlockId id = 0; id < env.block_count(); ++id)
    if (const Index x = env.block(id).box.lo.x; segments.begin(x) < x) blocks_cut_segments = true;
}

GridShape GridState::scaled(const IndexMap& to_this) const {
  to_this.check();
  GridShape other{dimensions, to_this.preimage(box(Centring::cell)).hi, shape.origin, {}, {}};
  for (int axis = 0; axis < dimensions; ++axis)
    other.size[axis] = spacing(axis) * double(to_this.times[axis]) / double(to_this.over[axis]) *
                       double(other.cells[axis]);
  return other;
}

Cuts GridState::cuts_under(const IndexMap& to_this) const {
  constexpr Index smallest = 1 << 12, largest = 1 << 20;
  const Address end = to_this.preimage(box(Centring::cell)).hi;
  Cuts cuts;
  for (int axis = 0; axis < 3; ++axis) {
    std::set<Index> starts{end[axis]};
    for (BlockId id = 0; id < env.block_count(); ++id)
      starts.insert(to_this.preimage(env.block(id).box).lo[axis]);
    cuts[axis].assign(starts.begin(), starts.end());
  }
  // Blocks that the program has made small itself stay as small.
  const Index least = std::min(smallest, Box{{}, env.block_shape()}.volume() / 2);
  // A block gathers all that lies under it.
  const Index most = (largest >> dimensions) / Box{{}, to_this.times}.volume();
  while (largest_block(cuts) < std::min(least, most) && merge_blocks(cuts)) continue;
  const Index usual = Box{{}, default_block(scaled(to_this))}.volume();
  while (largest_block(cuts) > 2 * usual) split_blocks(cuts);
  for (int axis = 0; axis < dimensions; ++axis) ++cuts[axis].back();
  return cuts;
}

double GridState::spacing(int axis) const {
  return shape.size[axis] > 0 ? shape.size[axis] / double(shape.cells[axis]) : 1;
}

Box GridState::box(Centring centring) const {
  Box box{{}, shape.cells};
  for (int axis = 0; axis < 3; ++axis) box.hi[axis] += is_staggered(centring, axis);
  return box;
}

Placement GridState::placement(Centring centring) const {
  Placement place;
  for (int axis = 0; axis < shape.dimensions; ++axis) {
    place.origin[axis] = shape.origin[axis];
    place.spacing[axis] = spacing(axis);
    place.offset[axis] = is_staggered(centring, axis) ? 0 : 0.5;
  }
  return place;
}

} // namespace hpcweave::sgrid::detail
