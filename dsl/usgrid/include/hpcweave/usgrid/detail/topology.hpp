/// What follows from the nodes of a mesh's cells: its faces, edges and neighbours, and the members
/// of its groups. All are pure functions, in the mesh's own numbering.
#pragma once

#include <hpcweave/usgrid/mesh_arrays.hpp>

#include <optional>

namespace hpcweave::usgrid::detail {

/// Throws unless every cell has a known shape and every index names something. The other functions
/// here and in geometry.hpp take that for granted.
void validate(const MeshArrays& mesh);

/// For each row, the first row that has the same entries in any order. Rows have 1 to 8 entries,
/// from 0 up to `columns`.
std::vector<Id> first_alike(const Rows& rows, Id columns);
/// For each of the `wanted` rows, the first such one `among` others, or `outside()`.
std::vector<Id> find_rows(const Rows& wanted, Rows among, Id columns);

/// The faces or the edges of a mesh, numbered as the cells first meet them.
struct Parts {
  /// The nodes of each part, as its first cell orders them.
  Rows nodes;
  /// The parts of each cell.
  Rows of_cells;
};

Parts derive_faces(const MeshArrays& mesh);
Parts derive_edges(const MeshArrays& mesh);

/// The two cells of each face, the lower first. On the boundary the second is `outside()`. Throws
/// if a face has more.
Rows cells_of_faces(const MeshArrays& mesh, const Parts& faces);

/// The cell across each face of each cell, or `outside()`.
Rows cells_across_faces(const Rows& cell_faces, const Rows& face_cells);

/// The other nodes that share a cell with each node, in ascending order.
Rows nodes_around_nodes(const Rows& cell_nodes, Id nodes);

/// The group that `key` names, or else numbers, among those of `dimension`. Without a dimension, a
/// key that several groups share means the group of faces. Throws, listing the groups, unless that
/// gives one group with something in it.
const Group& find_group(const MeshArrays& mesh, std::string_view key,
                        std::optional<int> dimension = {});

/// The face that each element of `group` is. Throws if one is no face.
std::vector<Id> faces_of_group(const MeshArrays& mesh, const Group& group, const Rows& face_nodes);

} // namespace hpcweave::usgrid::detail
