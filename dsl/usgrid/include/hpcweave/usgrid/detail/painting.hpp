/// Triangles and quadrangles with values, as a picture seen down the z axis.
#pragma once

#include <hpcweave/picture.hpp>
#include <hpcweave/usgrid/rows.hpp>
#include <hpcweave/vec.hpp>

namespace hpcweave::usgrid::detail {

/// Nodes and polygons are named by their positions in their sets.
struct Painting {
  std::vector<Vec3> points;
  Rows polygons;
  std::vector<double> values;
  bool is_on_nodes = false; ///< Then values are interpolated; else each polygon has one.

  void save(const std::string& path, const PictureOptions& options) const;
};

} // namespace hpcweave::usgrid::detail
