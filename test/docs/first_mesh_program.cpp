// The first program of docs/usgrid.md. Of two cells, heat leaves the source until both have half.
// RUN: hpcweave-c++ %s -o %t
// RUN: %t %S/Inputs/source.msh | FileCheck %s
// CHECK: 0.5 in cell 1
#include <hpcweave/usgrid.hpp>

#include <cstdio>

using namespace hpcweave::usgrid;

int main(int, char** argv) {
  const Mesh mesh(read_gmsh(argv[1]));
  const Map& sides = mesh.face_cells();

  Field<double> heat(mesh.cells(), "heat");
  for_each(mesh.cells("source"), write(heat), [](double& heat) { heat = 1; });

  for (int step = 0; step < 100; ++step)
    for_each(mesh.interior(), heat[sides], add(heat, sides), [](auto heat, auto change) {
      const double flow = 0.1 * (heat[0] - heat[1]);
      change[0] -= flow;
      change[1] += flow;
    });

  Max<double> hottest;
  for_each(mesh.cells(), heat, hottest, [](double heat, auto hottest) { hottest.offer(heat); });
  std::printf("%g in cell %ld\n", hottest.value(), hottest.location().x);
}
