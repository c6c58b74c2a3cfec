// A mesh from arrays is written in its own numbering, which here runs against the Z-order curve.
// RUN: hpcweave-c++ %s -o %t && %t %t.out
// RUN: %python %root/test/Inputs/dump_series.py %t.out.xdmf | FileCheck %s
#include <hpcweave/usgrid.hpp>

using namespace hpcweave::usgrid;

int main(int, char** argv) {
  // A tetrahedron on a prism.
  const Mesh mesh(
      {.dimension = 3,
       .points = {{0, 0, 2}, {0, 0, 1}, {1, 0, 1}, {0, 1, 1}, {0, 0, 0}, {1, 0, 0}, {0, 1, 0}},
       .cells = Rows({0, 4, 10}, {1, 2, 3, 0, 4, 5, 6, 1, 2, 3})});
  Field<Vec<2>> pair(mesh.cells(), "pair");
  pair.fill([](Id cell) { return Vec<2>{1.0 * cell, 0.5}; });
  Field<int> outer(mesh.faces(), "outer");
  for_each(mesh.boundary(), write(outer), [](int& outer) { outer = 1; });
  Series(argv[1]).write(0, mesh.node_tags(), pair, outer);
}

// CHECK: Grid cells
// CHECK: Topology Mixed 2 {{.*}} [6, 1, 2, 3, 0, 8, 4, 5, 6, 1, 2, 3]
// CHECK-NEXT: Geometry XYZ {{.*\[}}[0.0, 0.0, 2.0], [0.0, 0.0, 1.0], [1.0, 0.0, 1.0],
// CHECK-NEXT: Attribute pair {{.*\[}}[0.0, 0.5], [1.0, 0.5]]
// CHECK-NEXT: Attribute node tag {{.*}} [1, 2, 3, 4, 5, 6, 7]
// CHECK: Grid faces
// CHECK: Topology Mixed 8 {{.*}} [4, 1, 3, 2, 4, 1, 2, 0,
// CHECK: Attribute outer {{.*}} [0, 1, 1, 1, 1, 1, 1, 1]
