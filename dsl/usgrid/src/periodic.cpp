#include <hpcweave/usgrid/detail/periodic.hpp>

#include <hpcweave/error.hpp>
#include <hpcweave/usgrid/detail/geometry.hpp>

#include <algorithm>
#include <numeric>

namespace hpcweave::usgrid::detail {
namespace {

/// A face of the boundary, and the one that it is a copy of.
struct Join {
  Id face, master;
  Id cell, master_cell;
  const PeriodicLink* link;
  Vec3 shift; ///< from a corner of the master to its copy
};

struct Joins {
  Parts faces;
  Rows cells; ///< of the faces
  std::vector<Join> all;
  std::vector<Id> unmatched; ///< faces whose corners have masters, which make no face
};

Joins join_faces(const MeshArrays& mesh) {
  const auto nodes = Id(mesh.points.size());
  Joins found{derive_faces(mesh), {}, {}, {}};
  const Parts& faces = found.faces;
  const Rows& cells = found.cells = cells_of_faces(mesh, faces);
  std::vector<Id> first_corners(cells.size());
  for (Id face = 0; face < cells.size(); ++face)
    first_corners[face] = cells[face][1] == outside() ? faces.nodes[face][0] : outside();
  const Rows starting_at = transposed(Rows(1, std::move(first_corners)), nodes);

  std::vector<Join> joins;
  Rows images;
  std::vector<Id> masters(nodes, outside()), copies, image;
  for (const PeriodicLink& link : mesh.periodic) {
    if (link.dimension != mesh.dimension - 1) continue;
    copies.clear();
    for (Id i = 0; i < link.nodes.size(); ++i) {
      if (masters[link.nodes[i][0]] == outside()) copies.push_back(link.nodes[i][0]);
      masters[link.nodes[i][0]] = link.nodes[i][1];
    }
    for (const Id node : copies)
      for (const Id face : starting_at[node]) {
        image.clear();
        for (const Id corner : faces.nodes[face]) image.push_back(masters[corner]);
        if (std::ranges::count(image, outside()) > 0) continue;
        images.push_back(image);
        joins.push_back(
            {face, 0, cells[face][0], 0, &link, mesh.points[node] - mesh.points[image[0]]});
      }
    for (const Id node : copies) masters[node] = outside();
  }

  const std::vector<Id> matches = find_rows(images, faces.nodes, nodes);
  for (std::size_t i = 0; i < joins.size(); ++i) {
    if (matches[i] == outside()) found.unmatched.push_back(joins[i].face);
    if (matches[i] == outside() || cells[matches[i]][1] != outside()) continue;
    joins[i].master = matches[i];
    joins[i].master_cell = cells[matches[i]][0];
    found.all.push_back(joins[i]);
  }
  return found;
}

Vec3 copy_of(const Vec3& point, const Join& join) {
  const std::vector<double>& matrix = join.link->transform;
  if (matrix.empty()) return point + join.shift;
  return Vec3::from([&](int axis) {
    const double* row = &matrix[std::size_t{4} * axis];
    return dot({row[0], row[1], row[2]}, point) + row[3];
  });
}

Rotation rotation_of(const Join& join) {
  const std::vector<double>& matrix = join.link->transform;
  Rotation rotation;
  for (std::size_t row = 0; row < 3 && !matrix.empty(); ++row)
    rotation.rows[row] = {matrix[4 * row], matrix[4 * row + 1], matrix[4 * row + 2]};
  return rotation;
}

Rows partners_of(const Joins& joins) {
  Rows partners = Rows::blank(joins.cells.size(), 1);
  for (const Join& join : joins.all) {
    partners[join.face][0] = join.master;
    partners[join.master][0] = join.face;
  }
  return partners;
}

/// Throws if a periodic side, or part of one, would stay a wall.
void require_all_joined(const MeshArrays& mesh, const Joins& joins, const Rows& partners) {
  for (const PeriodicLink& link : mesh.periodic)
    if (link.nodes.size() == 0 && link.dimension == mesh.dimension - 1)
      throw Error(mesh.name, ": $Periodic names two sides but pairs none of their nodes, as when ",
                  "Gmsh cannot match them; see its errors, and mesh again");
  for (const Id face : joins.unmatched)
    if (partners[face][0] == outside())
      throw Error(mesh.name, ": a periodic face of cell ", joins.cells[face][0],
                  " has no face at the other end of the period; mesh both sides alike");
}

JoinedFaces merge_pairs(const MeshArrays& mesh, const Joins& joins) {
  const Rows partners = partners_of(joins);
  require_all_joined(mesh, joins, partners);
  JoinedFaces joined;
  for (Id face = 0; face < partners.size(); ++face) {
    const Id partner = partners[face][0];
    if (partner != outside() && (partner == face || partners[partner][0] != face))
      throw Error(mesh.name, ": a face of cell ", joins.cells[face][0],
                  " is periodic with itself, or with several others; it can be joined to only one");
    if (partner != outside() && partner < face) {
      joined.numbers.push_back(joined.numbers[partner]);
    } else {
      joined.numbers.push_back(Id(joined.kept.size()));
      joined.kept.push_back(face);
    }
  }
  joined.parts = {joins.faces.nodes.select(joined.kept), joins.faces.of_cells};
  for (Id& face : joined.parts.of_cells.entries()) face = joined.numbers[face];
  return joined;
}

/// Gmsh lists only corners, so the other nodes on two joined faces are matched by their places.
void match_by_place(const MeshArrays& mesh, const Join& join, auto unite) {
  const auto masters = mesh.all_nodes[join.master_cell];
  for (const Id master : masters.subspan(mesh.cells[join.master_cell].size())) {
    double spacing = std::numeric_limits<double>::infinity();
    for (const Id other : masters)
      if (other != master)
        spacing = std::min(spacing, norm(mesh.points[other] - mesh.points[master]));
    const Vec3 place = copy_of(mesh.points[master], join);
    for (const Id node : mesh.all_nodes[join.cell])
      if (norm(mesh.points[node] - place) < spacing / 10) unite(node, master);
  }
}

} // namespace

void require_links(const MeshArrays& mesh) {
  if (mesh.periodic.empty())
    throw Error(mesh.name, ": the mesh is not periodic; Gmsh writes a $Periodic section after ",
                "'Periodic Curve' or 'Periodic Surface'");
}

Rows periodic_nodes(const MeshArrays& mesh) {
  require_links(mesh);
  std::vector<Id> masters(mesh.points.size());
  std::iota(masters.begin(), masters.end(), 0);
  const auto last_master = [&](Id node) {
    while (masters[node] != node) node = masters[node] = masters[masters[node]];
    return node;
  };
  const auto unite = [&](Id node, Id master) { masters[last_master(node)] = last_master(master); };

  for (const PeriodicLink& link : mesh.periodic)
    for (Id i = 0; i < link.nodes.size(); ++i) unite(link.nodes[i][0], link.nodes[i][1]);
  if (mesh.all_nodes.size() > 0)
    for (const Join& join : join_faces(mesh).all) match_by_place(mesh, join, unite);
  for (Id node = 0; node < std::ssize(masters); ++node) masters[node] = last_master(node);
  return {1, std::move(masters)};
}

Rows periodic_faces(const MeshArrays& mesh) {
  require_links(mesh);
  return partners_of(join_faces(mesh));
}

JoinedFaces joined_faces(const MeshArrays& mesh) {
  require_links(mesh);
  return merge_pairs(mesh, join_faces(mesh));
}

Crossings crossings_of(const MeshArrays& mesh) {
  require_links(mesh);
  const Joins joins = join_faces(mesh);
  const JoinedFaces joined = merge_pairs(mesh, joins);
  const std::vector<Vec3> centroids = cell_centroids(mesh);
  const std::vector<Vec3> normals = face_normals(mesh, joins.faces.nodes, joins.cells);
  Crossings crossings{std::vector<Vec3>(joined.kept.size()),
                      std::vector<Rotation>(joined.kept.size())};
  for (const Join& join : joins.all) {
    const Rotation forth = rotation_of(join), back = forth.inverse();
    for (const Id corner : joins.faces.nodes[join.master]) {
      const Vec3 image = copy_of(mesh.points[corner], join);
      const double tolerance = 1e-3 * norm(image - copy_of(centroids[join.master_cell], join));
      const auto is_image = [&](Id node) { return norm(mesh.points[node] - image) <= tolerance; };
      if (std::ranges::none_of(joins.faces.nodes[join.face], is_image) ||
          std::abs(norm(normals[join.face]) / norm(normals[join.master]) - 1) > 1e-3)
        throw Error(mesh.name, ": the periodic faces of cells ", join.master_cell, " and ",
                    join.cell, " are not a shift or a rotation apart, or the file does not say ",
                    "which; save it with -format msh41");
    }
    const Id face = joined.numbers[join.face];
    const bool is_copy_first = join.face < join.master;
    const Vec3& second = centroids[is_copy_first ? join.master_cell : join.cell];
    crossings.rotations[face] = is_copy_first ? forth : back;
    crossings.shifts[face] =
        (is_copy_first ? copy_of(second, join) : back * (second - copy_of({}, join))) - second;
  }
  return crossings;
}

} // namespace hpcweave::usgrid::detail
