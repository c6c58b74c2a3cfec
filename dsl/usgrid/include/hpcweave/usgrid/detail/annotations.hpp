/// What a file says of a mesh besides its cells: the faces' nodes of higher order, and values. All
/// are pure functions of a valid mesh, in its own numbering and that of `derive_faces`.
#pragma once

#include <hpcweave/usgrid/mesh_arrays.hpp>

namespace hpcweave::usgrid::detail {

/// For each face, all nodes of the element that a group has there, or else its corners.
Rows all_nodes_of_faces(const MeshArrays& mesh);

enum class DataPlace { nodes, faces, cells };

/// `components` numbers for each node, face or cell. Throws unless `data` give just those.
std::vector<double> data_values(const MeshArrays& mesh, std::span<const DataSet> data,
                                DataPlace place, std::string_view name, const DataOptions& options,
                                std::size_t components);

} // namespace hpcweave::usgrid::detail
