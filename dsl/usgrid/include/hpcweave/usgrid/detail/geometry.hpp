/// The measures of a mesh's cells and faces, in the mesh's own numbering. No measure depends on
/// which way round a cell's nodes go. Only corners count, so a curved cell is taken to have
/// straight edges.
#pragma once

#include <hpcweave/usgrid/detail/topology.hpp>

namespace hpcweave::usgrid::detail {

/// Lengths, areas or volumes. Exact for flat polygons, and for solids with bilinear faces.
std::vector<double> cell_measures(const MeshArrays& mesh);

/// Whether a solid's `nodes` are in the mirror image of Gmsh's order.
bool is_inside_out(std::span<const Id> nodes, std::span<const Vec3> points);

/// Centres of mass. Exact where the faces are flat.
std::vector<Vec3> cell_centroids(const MeshArrays& mesh);
std::vector<Vec3> face_centroids(const MeshArrays& mesh, const Rows& face_nodes);

/// Each face's normal out of its first cell, as long as the face is large. On a curved surface it
/// lies in the plane of that cell.
std::vector<Vec3> face_normals(const MeshArrays& mesh, const Rows& face_nodes,
                               const Rows& face_cells);

} // namespace hpcweave::usgrid::detail
