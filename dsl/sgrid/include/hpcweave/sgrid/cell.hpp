/// Where the values of a field sit on a grid.
#pragma once

#include <hpcweave/geometry.hpp>

#include <array>

namespace hpcweave::sgrid {

/// One value's indices and position. Those of axes that the grid lacks are 0.
struct Cell {
  Index i = 0, j = 0, k = 0;
  double x = 0, y = 0, z = 0;
};

/// Along a staggered axis, values sit between cells: n + 1 of them, the i-th just below cell i.
enum class Centring { cell = 0, x_face = 1, y_face = 2, z_face = 4, node = 7 };

namespace detail {

/// Turns indices into positions for one centring.
struct Placement {
  std::array<double, 3> origin{}, spacing{}, offset{};

  Cell operator()(Address at) const {
    const auto position = [&](int axis) {
      return origin[axis] + (double(at[axis]) + offset[axis]) * spacing[axis];
    };
    return {at.x, at.y, at.z, position(0), position(1), position(2)};
  }
};

} // namespace detail
} // namespace hpcweave::sgrid
