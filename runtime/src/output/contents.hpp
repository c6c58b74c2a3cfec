/// What a frame holds and where, as plain values that the HDF5 and XDMF writers share.
#pragma once

#include <hpcweave/frame.hpp>

namespace hpcweave::output {

struct Dataset {
  std::string file; ///< seen from the index
  std::string path; ///< inside the file
  Format format;
  Address shape = ones; ///< in rows
  int rank = 1;         ///< how many axes of `shape` are stored

  /// The slowest first, and then the components if there are several.
  std::vector<Index> extents(int axes) const {
    std::vector<Index> result;
    for (int axis = axes; axis-- > 0;) result.push_back(shape[axis]);
    if (format.components > 1) result.push_back(Index(format.components));
    return result;
  }
};

struct Attribute {
  std::string name;
  bool on_cells = false;
  Dataset data;
};

struct MeshData {
  Dataset points, cells;
  Index cell_count = 0;
  bool is_particles = false;
};

struct PieceContents {
  std::string name;
  std::variant<Lattice, MeshData> geometry;
  std::deque<Attribute> attributes;
};

} // namespace hpcweave::output
