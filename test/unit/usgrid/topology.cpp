#include "support.hpp"

#include <hpcweave/usgrid/detail/geometry.hpp>

namespace hpcweave::usgrid::testing {
namespace {

using namespace detail;

MeshArrays one_cell(int dimension, const std::vector<Vec3>& points) {
  std::vector<Id> nodes(points.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  return {.dimension = dimension, .points = points, .cells = Rows(Id(nodes.size()), nodes)};
}

struct KnownCell {
  MeshArrays mesh;
  Id faces, edges;
  double measure;
  Vec3 centroid;
};

std::vector<KnownCell> known_cells() {
  const Vec3 o{0, 0, 0}, x{1, 0, 0}, y{0, 1, 0}, z{0, 0, 1};
  return {
      {one_cell(1, {o, 3 * x + 4 * z}), 2, 1, 5, {1.5, 0, 2}},
      {one_cell(2, {o, 3 * x, 3 * z}), 3, 3, 4.5, {1, 0, 1}},
      {one_cell(2, {o, 2 * x, x + y, y}), 4, 4, 1.5, {7. / 9, 4. / 9, 0}},
      {one_cell(2, {o, 4 * x, x + y, 4 * y}), 4, 4, 4, {1, 1, 0}}, // Not convex.
      {one_cell(3, {o, x, y, z}), 4, 6, 1. / 6, {0.25, 0.25, 0.25}},
      {one_cell(3, {o, x, x + y, y, z}), 5, 8, 1. / 3, {0.375, 0.375, 0.25}},
      {one_cell(3, {o, x, y, z, x + z, y + z}), 5, 9, 0.5, {1. / 3, 1. / 3, 0.5}},
      {one_cell(3, {o, 2 * x, x + y, y, z, 2 * x + z, x + y + z, y + z}),
       6,
       12,
       1.5,
       {7. / 9, 4. / 9, 0.5}},
  };
}

TEST(Geometry, MeasuresEveryShapeAndItsMirrorImage) {
  for (const double mirror : {1, -1})
    for (KnownCell cell : known_cells()) {
      for (Vec3& point : cell.mesh.points) point[0] *= mirror;
      cell.centroid[0] *= mirror;
      const Parts faces = derive_faces(cell.mesh);
      EXPECT_EQ(faces.nodes.size(), cell.faces);
      EXPECT_EQ(derive_edges(cell.mesh).nodes.size(), cell.edges);
      EXPECT_NEAR(cell_measures(cell.mesh)[0], cell.measure, 1e-14);
      EXPECT_NEAR(norm(cell_centroids(cell.mesh)[0] - cell.centroid), 0, 1e-14);

      // Gauss's theorem, for a constant field and for the field x.
      const auto normals = face_normals(cell.mesh, faces.nodes, cells_of_faces(cell.mesh, faces));
      const auto centres = face_centroids(cell.mesh, faces.nodes);
      EXPECT_NEAR(norm(std::accumulate(normals.begin(), normals.end(), Vec3{})), 0, 1e-14);
      double flux = 0;
      for (Id face = 0; face < cell.faces; ++face) flux += dot(normals[face], centres[face]);
      EXPECT_NEAR(flux, cell.mesh.dimension * cell.measure, 1e-14);
    }
}

TEST(Geometry, MeasuresAWarpedHexahedron) {
  // The top is z = 1 + x y.
  const MeshArrays mesh = one_cell(
      3, {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {1, 1, 2}, {0, 1, 1}});
  EXPECT_NEAR(cell_measures(mesh)[0], 1.25, 1e-14);
}

MeshArrays house() {
  return {.name = "house",
          .dimension = 2,
          .points = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0.5, 2, 0}},
          .cells = Rows({0, 4, 7}, {0, 1, 2, 3, 3, 2, 4}),
          .groups = {{"roof", 1, 1, {}, Rows(2, {3, 4, 2, 4})},
                     {"attic", 2, 1, {1}},
                     {"brace", 1, 2, {}, Rows(2, {0, 2})},
                     {"lost", 1, 3}}};
}

TEST(Topology, DerivesFacesAndNeighbours) {
  const MeshArrays mesh = house();
  const Parts faces = derive_faces(mesh);
  const Id out = outside();
  EXPECT_EQ(faces.nodes, Rows(2, {0, 1, 1, 2, 2, 3, 3, 0, 2, 4, 4, 3}));
  EXPECT_EQ(faces.of_cells, Rows({0, 4, 7}, {0, 1, 2, 3, 2, 4, 5}));
  const Rows face_cells = cells_of_faces(mesh, faces);
  EXPECT_EQ(face_cells, Rows(2, {0, out, 0, out, 0, 1, 0, out, 1, out, 1, out}));
  EXPECT_EQ(cells_across_faces(faces.of_cells, face_cells),
            Rows({0, 4, 7}, {out, out, 1, out, 0, out, out}));
  EXPECT_EQ(nodes_around_nodes(mesh.cells, 5),
            Rows({0, 3, 6, 10, 14, 16}, {1, 2, 3, 0, 2, 3, 0, 1, 3, 4, 0, 1, 2, 4, 2, 3}));
  EXPECT_EQ(faces_of_group(mesh, find_group(mesh, "roof"), faces.nodes), (std::vector{5, 4}));
}

TEST(Topology, FindsGroupsByNameOrNumber) {
  const MeshArrays mesh = house();
  EXPECT_EQ(find_group(mesh, "1").name, "roof");
  EXPECT_EQ(find_group(mesh, "1", 2).name, "attic");
  EXPECT_EQ(
      error_of([&] { find_group(mesh, "attic", 1); }),
      "house: no group of dimension 1 is called 'attic'; its groups are 'roof' = 1 (dimension "
      "1), 'attic' = 1 (dimension 2), 'brace' = 2 (dimension 1), 'lost' = 3 (dimension 1)");
  EXPECT_TRUE(error_of([&] { find_group(mesh, "lost"); }).ends_with("under -save_all"));
}

TEST(Topology, RefusesWhatIsNoMesh) {
  MeshArrays mesh = house();
  EXPECT_EQ(error_of([&] { faces_of_group(mesh, mesh.groups[2], derive_faces(mesh).nodes); }),
            "house: the element of group 'brace' = 2 (dimension 1) at (0, 0, 0) is no face of any "
            "cell");
  mesh.cells.push_back({2, 3, 0});
  EXPECT_EQ(error_of([&] { cells_of_faces(mesh, derive_faces(mesh)); }),
            "house: cells 0, 1 and 2 share one face, at (1, 1, 0); a face can lie between two "
            "cells only");
  mesh.cells.push_back({2, 3, 5});
  EXPECT_EQ(error_of([&] { validate(mesh); }),
            "house: cell 3 names node 5, but there are 5, numbered from 0");
  mesh.dimension = 3;
  EXPECT_EQ(error_of([&] { validate(mesh); }),
            "house: cell 1 has 3 nodes, which makes no shape of dimension 3");
  EXPECT_EQ(error_of([] { Rows(2, {1, 2, 3}); }), "cannot cut 3 entries into rows of 2");
  EXPECT_THROW(Rows({0, 2, 1, 3}, {1, 2, 3}), Error);
}

} // namespace
} // namespace hpcweave::usgrid::testing
