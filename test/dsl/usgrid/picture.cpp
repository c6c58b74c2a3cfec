// RUN: hpcweave-c++ --aspects=mpi,omp %s -o %t
// RUN: rm -rf %t.1 %t.3 && mkdir %t.1 %t.3
// RUN: cd %t.1 && %t | FileCheck %s && %python %S/Inputs/check_pictures.py
// RUN: cd %t.3 && %mpirun -n 3 %t | FileCheck %s && diff -r %t.1 %t.3
#include <hpcweave/usgrid.hpp>

#include <cstdio>

using namespace hpcweave::usgrid;

/// A strip of 2 x 1 in many blocks of quadrangles.
Mesh strip() {
  constexpr Id n = 128, row = 2 * n + 1;
  MeshArrays arrays{.dimension = 2};
  for (Id y = 0; y <= n; ++y)
    for (Id x = 0; x < row; ++x) {
      arrays.points.push_back({double(x) / n, double(y) / n, 0});
      const Id at = y * row + x;
      if (x + 1 < row && y < n)
        arrays.cells.push_back(std::array{at, at + 1, at + row + 1, at + row});
    }
  return Mesh(arrays);
}

int main() {
  const Mesh flat = strip();
  Field<double> slope(flat.nodes(), "slope");
  for_each(flat.nodes(), flat.points(), write(slope),
           [](Vec3 x, double& slope) { slope = x[0] + 2 * x[1]; });
  write_png("slope.png", slope);

  Field<int> upper(flat.cells(), "upper");
  for_each(flat.cells(), flat.centroids(), write(upper),
           [](Vec3 x, int& upper) { upper = x[1] > 0.75; });
  write_png("upper.png", upper);

  const Mesh solid({.dimension = 3,
                    .points = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                    .cells = Rows(4, {0, 1, 2, 3})});
  Field<double> height(solid.faces(), "height");
  for_each(solid.faces(), solid.face_centroids(), write(height),
           [](Vec3 x, double& height) { height = x[2] > 0; });
  write_png("solid.png", height, {.low = 0, .high = 1});

  // CHECK: cannot draw field 'cell tag': write_png takes one on the nodes or cells of a mesh of two
  // CHECK: cannot draw a mesh that spans 1 x 0 in x and y
  const Mesh upright(
      {.dimension = 2, .points = {{0, 0, 0}, {1, 0, 0}, {0, 0, 1}}, .cells = Rows(3, {0, 1, 2})});
  for (const Mesh* mesh : {&solid, &upright}) try {
      write_png("never.png", mesh->cell_tags());
    } catch (const hpcweave::Error& error) {
      std::puts(error.what());
    }
}
