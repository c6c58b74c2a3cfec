// Each way in which Gmsh saves a mesh gives the same one, and all that is derived from it agrees.
// RUN: hpcweave-c++ --aspects=mpi,omp -O1 %s -o %t
// RUN: rm -rf %t.d && mkdir %t.d && cd %t.d

// RUN: gmsh -v 1 -3 %S/Inputs/hybrid.geo -o 41.msh
// RUN: gmsh -v 1 -0 41.msh -bin -format msh22 -o 22.msh
// RUN: %layouts 3x2 %t 41.msh 22.msh | FileCheck %s --check-prefix=HYBRID
// HYBRID-COUNT-2: characteristic 1 measure 4.000000000 boundary 16.000000000 gauss 4.000000000

// RUN: gmsh -v 1 -2 -clscale 4 %S/Inputs/annulus.geo -o a.msh
// RUN: gmsh -v 1 -2 -clscale 4 %S/Inputs/annulus.geo -bin -save_parametric -save_all -o b.msh
// RUN: gmsh -v 1 -2 -clscale 4 %S/Inputs/annulus.geo -format msh22 -save_parametric -o c.msh
// RUN: gmsh -v 1 -2 -clscale 4 %S/Inputs/annulus.geo -bin -part 3 -part_ghosts -o d.msh
// RUN: gmsh -v 1 -0 a.msh -bin -format msh22 -o e.msh
// RUN: gmsh -v 1 -0 a.msh -part 2 -o f.msh
// RUN: sed 's/$/\r/' a.msh > g.msh
// RUN: %t a.msh b.msh c.msh d.msh e.msh f.msh g.msh | FileCheck %s --check-prefix=RING
// These are the measures of regular polygons of 40 and 8 sides.
// RING-COUNT-7: characteristic 0 measure 0.753888054 boundary 3.750657321 gauss 0.753888054 inner 8 8

// RUN: not %t absent.msh 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: absent.msh: No such file or directory
#include <hpcweave/usgrid.hpp>

#include <cstdio>

using namespace hpcweave::usgrid;

namespace {

/// Counts the cells whose faces do not close, or whose neighbours are not those across their faces.
Id count_faults(const Mesh& mesh) {
  Field<Vec3> outflow(mesh.cells(), "outflow");
  for_each(mesh.faces(), mesh.normals(), add(outflow, mesh.face_cells()),
           [](Vec3 normal, std::span<Vec3> outflow) {
             outflow[0] += normal;
             outflow[1] -= normal;
           });
  const auto number = ids(mesh.cells());
  Sum<Id> faults;
  for_each(mesh.cells(), number, outflow, number[mesh.cell_cells()],
           number[mesh.cell_faces()][mesh.face_cells()], faults,
           [](Id cell, Vec3 outflow, Around<Id> across, TwoHops<Id> sides, auto faults) {
             faults += norm(outflow) > 1e-13;
             for (int k = 0; k < across.size(); ++k)
               faults += sides[k][0] + sides[k][1] != cell + across[k];
           });
  return faults.value();
}

void describe(const std::string& path) {
  const MeshArrays arrays = read_gmsh(path);
  const Mesh mesh(arrays);
  if (count_faults(mesh) > 0) throw Error("cells do not fit their faces");
  if (mesh.cell_nodes().rows() != arrays.cells || mesh.points().values() != arrays.points ||
      mesh.node_tags().values() != arrays.node_tags ||
      mesh.cell_tags().at(5) != arrays.cell_tags[5])
    throw Error("the numbering is not the file's");

  Sum<double> measure, boundary, gauss;
  for_each(mesh.cells(), mesh.measures(), measure, [](double size, auto sum) { sum += size; });
  for_each(mesh.boundary(), mesh.normals(), mesh.face_centroids(), boundary, gauss,
           [](Vec3 normal, Vec3 x, auto boundary, auto gauss) {
             boundary += norm(normal);
             gauss += normal[0] * x[0];
           });
  const Id cells = mesh.cells().size();
  const Rows corners = mesh.cell_nodes().rows(), edges = mesh.cell_edges().rows(),
             ends = mesh.edge_nodes().rows();
  for (Id cell = 0; cell < cells; ++cell)
    for (const Id edge : edges[cell])
      for (const Id end : ends[edge])
        if (std::ranges::count(corners[cell], end) != 1) throw Error("an edge leaves its cell");
  const Id characteristic = mesh.nodes().size() - mesh.edges().size() +
                            (mesh.dimension() == 3 ? mesh.faces().size() - cells : cells);
  std::printf("characteristic %d measure %.9f boundary %.9f gauss %.9f", characteristic,
              measure.value(), boundary.value(), gauss.value());
  if (!arrays.groups.empty()) {
    if (mesh.cells("everything").size() != mesh.cells().size() ||
        mesh.nodes("ring").size() != mesh.nodes().size() ||
        (mesh.faces("7") | mesh.faces("outer")).ids() != mesh.boundary().ids())
      throw Error("the groups are wrong");
    std::printf(" inner %d %d", mesh.nodes("inner").size(), mesh.faces("inner").size());
  }
  std::printf("\n");
}

} // namespace

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) describe(argv[i]);
}
