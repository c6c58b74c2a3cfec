#include <hpcweave/sgrid/detail/grid_state.hpp>

#include <cmath>

namespace hpcweave::sgrid::detail {
namespace {

/// Long rows suit vector loops and prefetchers. Large blocks have few ghosts, and many blocks feed
/// many tasks, so both grow with the grid in turn: up to 8 blocks of 2^12 cells, 8 of up to 2^15,
/// 16 of up to 2^17, 64 of up to 2^19, and then any number. In three dimensions ghosts weigh more,
/// so 16 blocks grow to 2^20 cells.
Address default_block(const GridShape& shape) {
  const Address& n = shape.cells;
  const double volume = double(n.x) * double(n.y) * double(n.z);
  const auto share = [&](int blocks, double most) { return std::min(volume / blocks, most); };
  const double large =
      shape.dimensions == 3 ? share(16, 0x1p20) : std::max(share(16, 0x1p17), share(64, 0x1p19));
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
