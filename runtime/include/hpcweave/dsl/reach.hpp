/// How far a kernel reads around a cell, as bits that reads can OR together inside a vector loop.
#pragma once

#include <hpcweave/dsl/inlining.hpp>
#include <hpcweave/geometry.hpp>

#include <bit>

namespace hpcweave::dsl {

/// A byte per side, holding the distance in unary, so that one reach covers another exactly when
/// its bits do.
using Reach = std::uint64_t;

/// Reads up to this far go through the ghost ring, and others through the Env's search.
inline constexpr Index widest_ring = 8;
inline constexpr Reach diagonal_reach = Reach{1} << 48, far_reach = Reach{1} << 49;
inline constexpr Reach ring_bits = far_reach - 1;

/// Sides are numbered 2 * axis for the low one, and one more for the high one.
constexpr Reach side_reach(int side, Index distance) {
  return ((Reach{1} << distance) - 1) << 8 * side;
}
constexpr Index distance_on(int side, Reach reach) {
  return std::countr_one(reach >> 8 * side & 0xff);
}

constexpr bool is_near(Index offset) { return -widest_ring <= offset && offset <= widest_ring; }
constexpr Reach axis_reach(int axis, Index offset) {
  return offset < 0 ? side_reach(2 * axis, -offset) : side_reach(2 * axis + 1, offset);
}
HPCWEAVE_PART_OF_SWEEP constexpr Reach reach_of(Index dx, Index dy, Index dz) {
  if (!is_near(dx) || !is_near(dy) || !is_near(dz)) return far_reach;
  const bool diagonal = int(dx != 0) + int(dy != 0) + int(dz != 0) > 1;
  return axis_reach(0, dx) | axis_reach(1, dy) | axis_reach(2, dz) |
         (diagonal ? diagonal_reach : 0);
}

constexpr Box grown(Box box, Reach reach) {
  for (int axis = 0; axis < 3; ++axis) {
    box.lo[axis] -= distance_on(2 * axis, reach);
    box.hi[axis] += distance_on(2 * axis + 1, reach);
  }
  return box;
}

} // namespace hpcweave::dsl
