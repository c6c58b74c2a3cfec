#include "cutting.hpp"

#include "settings.hpp"

namespace hpcweave::tile {
namespace {

/// Over the time to stream the same bytes from memory: that of a light kernel in the second cache,
/// that of copying new values out, and that of reading from the third.
constexpr double light_work = 0.3, copying = 0.8, from_third = 0.2;
/// Starting and ending a row takes as long as this many cells do.
constexpr double row_overhead = 96;
/// Narrower tiles spend too much of their time on calls.
constexpr Index least_tile_width = 128;

Index element_size(const Track& track) { return Index(track.store().element_size()); }

/// Several rows high, since a stage finds the rows that the one before it has just written in the
/// first cache, and the rows behind those in the second. Where the first is too small for that, as
/// it always is for planes, a tile is a whole slab, and a thin one.
Address choose_tile(const Chain& chain, Index cache) {
  const int dimensions = chain.grid.dimensions;
  Address tile = ones;
  if (settings().tile) {
    for (int axis = 0; axis < dimensions; ++axis) tile[axis] = (*settings().tile)[axis];
  } else {
    Index bytes = 1;
    for (const Stage& stage : chain.stages) bytes = std::max(bytes, streamed_bytes(*stage.job));
    constexpr Index rows = 8, whole = 1 << 20;
    const Index cells = std::max<Index>(cache / 2 / bytes, 1);
    if (dimensions == 1)
      tile.x = std::max(cells, least_tile_width);
    else if (dimensions == 3)
      tile = {whole, whole, 1};
    else if (cells >= rows * least_tile_width / 2)
      tile = {std::max(cells / rows, least_tile_width), rows, 1};
    else
      tile = {whole, rows / 2, 1};
  }
  tile.x = round_up(tile.x, row_unit);
  return tile;
}

/// What the buffers hold for each cell of a column's cross-section.
Index bytes_in_cache(const Chain& chain, Index slab) {
  Index bytes = 0;
  for (std::size_t i = 0; i < chain.buffers.size(); ++i)
    if (const Buffer buffer = chain.with_copies(i, slab); chain.buffers[i].is_used())
      bytes += element_size(chain.tracks[i / 2]) * (buffer.trail - buffer.lead + slab);
  return bytes;
}

/// How many cells a box in the middle of the grid has with `margin`, for each of its own.
double swelling(const Chain& chain, Address shape, const Margin& margin) {
  Box middle;
  for (int axis = 0; axis < 3; ++axis) middle.lo[axis] = (chain.grid.cells[axis] - shape[axis]) / 2;
  middle.hi = middle.lo + shape;
  return double(chain.widened(middle, margin).volume()) / double(middle.volume());
}

/// For each cell. From the third cache, a slab also fetches the layers around it anew.
double work_of(const Chain& chain, const Stage& stage, Index slab, bool is_in_second) {
  double work = 0;
  for (const Access& access : stage.accesses) {
    const Index around = (access.reads.lo + access.reads.hi)[chain.last_axis()];
    work += double(access.field->store().element_size()) *
            (is_in_second ? light_work : from_third * (2 + double(around) / double(slab)));
  }
  return work;
}

double cost_of(const Chain& chain, Address share, Address column, Index slab, bool is_in_second) {
  double streamed = 0, cost = 0;
  for (const Stage& stage : chain.stages) {
    streamed += double(streamed_bytes(*stage.job));
    cost += work_of(chain, stage, slab, is_in_second) * swelling(chain, column, stage.margin);
  }
  Address region = share;
  if (chain.grid.dimensions == 3) region.x = column.x;
  for (const Track& track : chain.tracks) {
    const auto bytes = double(element_size(track));
    cost += bytes * swelling(chain, column, track.margin);
    // The frame is read and written once more.
    if (track.is_written)
      cost += bytes * (copying + 2 * (swelling(chain, region, track.margin) - 1));
  }
  const auto with_overhead = [](Index row) { return 1 + row_overhead / double(row); };
  return cost / streamed * with_overhead(column.x) / with_overhead(chain.grid.env.block_shape().x);
}

/// `box` in parts of about equal size, up to `most`. Along x they start at the start of a segment,
/// as sums need, or at least where a vector does.
std::vector<Box> cut(const Chain& chain, const Box& box, int axis, Index most, bool at_segments) {
  const Index extent = std::min(box.hi[axis], chain.grid.cells[axis]) - box.lo[axis];
  const Index count = (extent - 1) / most + 1;
  std::vector<Box> parts{box};
  for (Index part = 1; part < count; ++part) {
    Index start = box.lo[axis] + extent * part / count;
    if (axis == 0 && at_segments)
      start = chain.grid.segments.begin(start + dsl::Segments::length / 2);
    else if (axis == 0)
      start -= start % row_unit;
    if (start <= parts.back().lo[axis] || start >= box.lo[axis] + extent) continue;
    parts.back().hi[axis] = start;
    parts.emplace_back(box).lo[axis] = start;
  }
  return parts;
}

} // namespace

Index streamed_bytes(const Job& job) {
  Index bytes = 0;
  for (const dsl::Access& access : job.declared.accesses)
    bytes += Index(access.store->element_size());
  return bytes;
}

Cutting::Cutting(const Chain& chain, const Shares& shares, Index cache)
    : tile(choose_tile(chain, shares.caches.first)) {
  const Address share = lower(shares.usual_shape, chain.grid.cells);
  const Address margin = chain.margin.lo + chain.margin.hi;
  const Index slab = tile[chain.last_axis()];
  const Index area = cache / std::max<Index>(bytes_in_cache(chain, slab), 1);
  const auto consider = [&](Address tried) {
    const double its_cost = cost_of(chain, share, tried, slab, cache <= shares.caches.second);
    if (its_cost >= cost) return;
    cost = its_cost;
    column = tried;
  };

  if (chain.grid.dimensions == 1) consider(share);
  if (chain.grid.dimensions == 2)
    consider({evened(share.x, std::max(area - margin.x, 2 * row_unit)), share.y, 1});
  for (Index parts = 1; chain.grid.dimensions == 3; parts += 1 + parts / 4) {
    const Index width = (share.x - 1) / parts + 1;
    if (parts > 1 && width < dsl::Segments::length) break;
    const Index rows = std::max<Index>(area / (width + margin.x) - margin.y, 1);
    consider({width, evened(share.y, rows), share.z});
  }
}

// Plans depend on the regions, so those are the same whether or not a chain reduces.
std::vector<Box> Cutting::regions(const Chain& chain, const Share& share) const {
  if (chain.grid.dimensions < 3) return {share.box};
  return cut(chain, share.box, 0, column.x, true);
}

std::vector<Box> Cutting::columns(const Chain& chain, const Box& region) const {
  const int axis = chain.last_axis() - 1;
  if (axis < 0) return {region};
  return cut(chain, region, axis, column[axis], chain.stages.back().job->reduces());
}

} // namespace hpcweave::tile
