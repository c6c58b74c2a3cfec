/// The reference cells, with Gmsh's order of nodes.
#pragma once

#include <hpcweave/usgrid/rows.hpp>

namespace hpcweave::usgrid::detail {

inline constexpr int max_corners = 8;

struct Shape {
  int dimension;
  int corners;
  /// Its corners, by face and by edge. A solid's faces turn anticlockwise when seen from outside.
  Rows faces, edges;
};

/// The line, polygon or solid of `dimension` that has so many `corners`, or null.
const Shape* find_shape(int dimension, std::size_t corners);

} // namespace hpcweave::usgrid::detail
