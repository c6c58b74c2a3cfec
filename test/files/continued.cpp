// A run that release 3a11f3f stopped after two frames resumes, and adds frames to its two series.
// Inputs/released holds its checkpoint and its series.
// RUN: rm -rf %t && cp -r %S/Inputs/released %t && cd %t
// RUN: hpcweave-c++ --aspects=checkpoint %s -o app
// RUN: env HPCWEAVE_CHECKPOINT=run.h5 ./app 2>&1 | FileCheck %s
// RUN: cmp plane.frames/000001.h5 %S/Inputs/released/plane.frames/000001.h5
// RUN: %python %S/Inputs/check_continued.py
// CHECK: resuming from step
#include <hpcweave/sgrid.hpp>
#include <hpcweave/usgrid.hpp>

using namespace hpcweave;

int main() {
  const sgrid::Grid<2> grid({3, 2});
  sgrid::Field<double, 2> u(grid, "u");
  u.fill([](sgrid::Cell at) { return at.x + 10 * at.y; });
  const usgrid::Mesh mesh({.dimension = 2,
                           .points = {{0, 0, 0}, {3, 0, 0}, {0, 3, 0}},
                           .cells = usgrid::Rows(3, {0, 1, 2})});
  usgrid::Field<double> v(mesh.cells(), "u");

  Series plane("plane"), triangle("triangle");
  for (int frame = 0; frame < 4; ++frame) {
    v.fill(11.0 + 100 * frame);
    plane.write(frame, u);
    triangle.write(frame, v);
    u.update(100, [](auto u) { return u(0, 0) + 1; });
  }
}
