#include "cutting.hpp"

#include "settings.hpp"

namespace hpcweave::tile {
namespace {

/// The time of a small stencil in cache, over its time from memory.
constexpr double light_work = 0.25;

Index element_size(const Track& track) { return Index(track.source->store().element_size()); }

Index bytes_of(const Stage& stage) {
  Index bytes = 0;
  for (const Access& access : stage.accesses) bytes += Index(access.field->store().element_size());
  return bytes;
}

/// The tile that holds all that is computed for `column`.
Address largest_tile(const Chain& chain, Address column) {
  Address tile = column + chain.margin.lo + chain.margin.hi + chain.trail;
  tile.x = round_up(tile.x + row_unit, row_unit);
  return tile;
}

/// Several rows high, since a stage finds the rows that the one before it has just written in the
/// first cache, and the rows behind those in the second. Three planes of a column never fit the
/// first, so there a tile is a whole plane.
Address choose_tile(const Chain& chain, Address column, Index cache) {
  const int dimensions = chain.grid.dimensions;
  Address tile = ones;
  if (settings().tile) {
    for (int axis = 0; axis < dimensions; ++axis) tile[axis] = (*settings().tile)[axis];
  } else {
    Index bytes = 1;
    for (const Stage& stage : chain.stages) bytes = std::max(bytes, bytes_of(stage));
    const Index cells = std::max<Index>(cache / 2 / bytes, 1);
    tile = dimensions == 1   ? Address{cells, 1, 1}
           : dimensions == 2 ? Address{std::max<Index>(cells / 8, 1), 8, 1}
                             : Address{65536, 65536, 1};
  }
  tile.x = round_up(tile.x, row_unit);
  return lower(tile, largest_tile(chain, column));
}

Address scratch_shape(const Chain& chain, Address column, Address tile) {
  const int last = chain.grid.dimensions - 1;
  Address shape = column + chain.margin.lo + chain.margin.hi;
  for (int axis = 0; axis < last; ++axis)
    if (!chain.wraps[axis])
      shape[axis] = std::min(shape[axis], chain.grid.env.box().hi[axis] + 2 * dsl::widest_ring);
  shape.x += row_unit - 1;
  shape[last] = chain.trail[last] + tile[last];
  return shape;
}

} // namespace

Cutting::Cutting(const Chain& chain, const Caches& caches) {
  const int dimensions = chain.grid.dimensions;
  Index scratch_bytes = 0;
  for (const Track& track : chain.tracks)
    scratch_bytes += element_size(track) * (1 + track.alternates);

  // Short rows suit neither vectors nor memory, so x is cut last.
  const Address block = chain.grid.env.block_shape();
  for (Address parts = ones;;) {
    for (int axis = 0; axis < 3; ++axis) column[axis] = (block[axis] - 1) / parts[axis] + 1;
    tile = choose_tile(chain, column, caches.first);
    scratch = scratch_shape(chain, column, tile);
    const int axis = dimensions == 3 && column.y > row_unit ? 1 : 0;
    if (Box{{}, scratch}.volume() * scratch_bytes <= caches.second || dimensions == 1 ||
        column[axis] <= (axis == 0 ? 2 * row_unit : 1))
      break;
    parts[axis] += 1 + parts[axis] / 8;
  }

  // Costs are those of a column in the middle of the grid.
  const Address cells = chain.grid.cells, shape = lower(column, cells);
  Box middle{{}, shape};
  for (int axis = 0; axis < 3; ++axis) middle.lo[axis] = (cells[axis] - shape[axis]) / 2;
  middle.hi = middle.lo + shape;
  const auto swelling = [&](const Margin& margin) {
    return double(chain.widened(middle, margin).volume()) / double(middle.volume());
  };
  for (const Stage& stage : chain.stages) {
    streamed += double(bytes_of(stage));
    redundancy += double(bytes_of(stage)) * swelling(stage.margin);
  }
  redundancy /= streamed;
  for (const Track& track : chain.tracks) {
    loaded += double(element_size(track)) * swelling(track.margin);
    saved += double(element_size(track) * track.is_saved());
  }
}

void Cutting::leave_slabs_uncut(const Chain& chain) {
  for (int axis = 0; axis < chain.grid.dimensions - 1; ++axis)
    tile[axis] = largest_tile(chain, column)[axis];
}

std::vector<Box> Cutting::columns(const Chain& chain, const Block& block) const {
  Address end;
  for (const Track& track : chain.tracks) end = upper(end, track.source->store().domain().hi);
  const Box cells{block.box.lo, lower(block.box.hi, end)};
  Box places;
  for (int axis = 0; axis < 3; ++axis)
    places.hi[axis] = (cells.shape()[axis] - 1) / column[axis] + 1;

  std::vector<Box> all;
  for_each_address(places, [&](Address place) {
    all.push_back(Box{{}, column}.shifted(cells.lo + place * column) & cells);
  });
  return all;
}

// A plain step hides about half of the lesser of its arithmetic and its traffic behind the greater.
// A chain hides nothing, and each line that it saves is read before it is written.
double Cutting::gain(double work) const {
  return (std::max(work, streamed) + std::min(work, streamed) / 2) /
         (redundancy * work + loaded + 2 * saved);
}

double Cutting::best_gain() const { return gain(light_work * streamed); }

} // namespace hpcweave::tile
