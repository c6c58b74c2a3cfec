/// What follows from a mesh's periodic links. All are pure functions of a valid mesh, in its own
/// numbering and that of `derive_faces`, and throw if it has no such links.
#pragma once

#include <hpcweave/usgrid/detail/topology.hpp>
#include <hpcweave/usgrid/rotation.hpp>

namespace hpcweave::usgrid::detail {

void require_links(const MeshArrays& mesh);

/// For each node, the one that stands for it and all its copies.
Rows periodic_nodes(const MeshArrays& mesh);
/// For each face, the one that it is joined to, or `outside()`.
Rows periodic_faces(const MeshArrays& mesh);

/// The faces that remain when the first of each periodic pair takes the place of the second.
struct JoinedFaces {
  Parts parts;
  std::vector<Id> kept;    ///< the old number of each
  std::vector<Id> numbers; ///< the new number of each old face
};

JoinedFaces joined_faces(const MeshArrays& mesh);

/// What brings the second cell of each of those faces next to its first.
struct Crossings {
  std::vector<Vec3> shifts; ///< of its centroid
  std::vector<Rotation> rotations;
};

/// Throws if the links do not say how.
Crossings crossings_of(const MeshArrays& mesh);

} // namespace hpcweave::usgrid::detail
