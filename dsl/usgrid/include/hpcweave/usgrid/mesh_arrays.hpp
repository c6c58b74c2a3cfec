/// A mesh as plain arrays, which a program fills itself or reads from a Gmsh file.
#pragma once

#include <hpcweave/usgrid/rows.hpp>
#include <hpcweave/vec.hpp>

#include <string>
#include <string_view>

namespace hpcweave::usgrid {

/// A named or numbered part of a mesh: Gmsh's physical group.
struct Group {
  std::string name{};
  int dimension = 0;
  int number = 0;
  /// Its cells, if it has the mesh's dimension.
  std::vector<Id> cells{};
  /// Otherwise, the nodes of each of its points, lines or surface elements.
  Rows elements{};
};

struct MeshArrays {
  /// What messages call the mesh.
  std::string name = "mesh";
  /// Of the cells: 1, 2 or 3.
  int dimension = 0;
  std::vector<Vec3> points{};
  /// The nodes of each cell, in Gmsh's order. With `dimension`, their number tells the shape.
  Rows cells{};
  std::vector<Group> groups{};
  /// The numbers that the file gave the nodes and the cells. When empty, they count from 1.
  std::vector<std::int64_t> node_tags{}, cell_tags{};
};

/// Reads MSH 2.2 or 4.1, ASCII or binary. The cells are the elements of the highest dimension. They
/// and the nodes are numbered from 0 in the order of the file. Throws an Error that names the file,
/// the line or byte, and the cause.
MeshArrays read_gmsh(const std::string& path);

namespace detail {

/// `read_gmsh`, for the `contents` of the file `name`.
MeshArrays parse_gmsh(std::string_view contents, const std::string& name);

} // namespace detail
} // namespace hpcweave::usgrid
