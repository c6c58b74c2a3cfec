/// What a frame holds and where, as plain values that the HDF5 and XDMF writers share.
#pragma once

#include <hpcweave/frame.hpp>

namespace hpcweave::output {

struct Dataset {
  std::string file; ///< seen from the index
  std::string path; ///< inside the file
  Format format;
  Address shape = ones;  ///< in rows
  int rank = 1;          ///< how many axes of `shape` are stored
  bool is_table = false; ///< has an axis for its components even if there is one

  /// The slowest first, and then the components if there are several.
  std::vector<Index> extents() const {
    std::vector<Index> result;
    for (int axis = rank; axis-- > 0;) result.push_back(shape[axis]);
    if (format.components > 1 || is_table) result.push_back(Index(format.components));
    return result;
  }

  /// Whether the index lists each component by itself. VTK's Xdmf2 reader garbles any array but a
  /// scalar, a vector and a tensor.
  bool is_split() const { return format.components > 3 && format.components != 9; }
  /// The view of one component of a dataset that is split.
  Dataset component(std::size_t number) const {
    return {
        file, path + '.' + std::to_string(number), {format.kind, format.number_size}, shape, rank};
  }
};

struct Attribute {
  std::string name;
  bool on_cells = false;
  Dataset data;
};

struct MeshData {
  enum Topology { mixed, vertices, lines };

  Dataset points, cells;
  Index cell_count = 0;
  Topology topology = mixed;
  bool is_particles = false;
};

/// The coordinates of a lattice of two dimensions.
struct PlaneData {
  Lattice lattice;
  Dataset x, y;
};

struct PieceContents {
  using Geometry = std::variant<Lattice, PlaneData, MeshData>;

  std::string name;
  Geometry geometry;
  std::deque<Attribute> attributes;
};

} // namespace hpcweave::output
