/// A mesh as plain arrays, which a program fills itself or reads from a Gmsh file.
#pragma once

#include <hpcweave/usgrid/rows.hpp>
#include <hpcweave/vec.hpp>

#include <optional>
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
  /// Otherwise, the corners of each of its points, lines or surface elements.
  Rows elements{};
  /// All nodes of each of those. Empty if they are of order 1.
  Rows all_nodes{};
  /// The numbers that the file gave them, if any.
  std::vector<std::int64_t> tags{};
};

/// Says that the nodes of a point, curve or surface are copies of those of another, their masters.
struct PeriodicLink {
  int dimension = 0;
  /// Rows of a node and its master.
  Rows nodes{};
  /// The 4 x 4 matrix, by rows, that takes masters to their copies. May be empty.
  std::vector<double> transform{};
};

/// One section of values in a file, for some nodes or elements.
struct DataSet {
  std::string name{};
  bool is_on_nodes = false;
  std::int64_t step = 0;
  double time = 0;
  std::vector<std::int64_t> tags{};
  /// The numbers of each in turn, and where each one's end.
  std::vector<double> values{};
  std::vector<std::size_t> ends{};
};

/// A point, line, triangle or tetrahedron within another element, as in XFEM. It is no cell.
struct SubElement {
  std::int64_t tag = 0;
  /// The tag of that other element. MSH 1 and 4 do not say.
  std::optional<std::int64_t> parent{};
  /// One more than its dimension.
  std::vector<Id> nodes{};
  /// The numbers of its groups.
  std::vector<int> groups{};
};

/// Which of the DataSets of one name make a field.
struct DataOptions {
  /// One of these is needed if there are several steps.
  std::optional<std::int64_t> step{};
  std::optional<double> time{};
  /// What stands where the file has no value. Without it, that is an error.
  std::optional<double> missing{};
};

struct MeshArrays {
  /// What messages call the mesh.
  std::string name = "mesh";
  /// Of the cells: 1, 2 or 3.
  int dimension = 0;
  std::vector<Vec3> points{};
  /// The corners of each cell, in Gmsh's order. With `dimension`, their number tells the shape.
  Rows cells{};
  std::vector<Group> groups{};
  /// The numbers that the file gave the nodes and the cells. When empty, they count from 1.
  std::vector<std::int64_t> node_tags{}, cell_tags{};
  /// The corners of each cell and then its other nodes. Empty if all cells are of order 1.
  Rows all_nodes{};
  std::vector<PeriodicLink> periodic{};
  std::vector<DataSet> data{};
  std::vector<SubElement> sub_elements{};
};

/// Reads the files of one mesh, such as its partitions, or the mesh and then its data. Each is MSH
/// of any version, text or binary, gzipped or not. The cells are the elements of the highest
/// dimension. They and the nodes are numbered from 0 in the order of the files. Throws an Error
/// that names the file, the line or byte, and the cause.
MeshArrays read_gmsh(std::span<const std::string> paths);
inline MeshArrays read_gmsh(std::initializer_list<std::string> paths) {
  return read_gmsh(std::span(paths));
}
inline MeshArrays read_gmsh(const std::string& path) { return read_gmsh(std::span(&path, 1)); }

namespace detail {

struct MshFile {
  std::string name, contents;
};

/// `read_gmsh`, for files that are in memory.
MeshArrays parse_gmsh(std::span<const MshFile> files);

} // namespace detail
} // namespace hpcweave::usgrid
