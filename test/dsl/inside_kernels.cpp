// What all ranks must do together is refused inside a kernel, in every DSL and in the serial build.
// RUN: hpcweave-c++ %s -o %t.serial
// RUN: not %t.serial grid 2>&1 | FileCheck %s --check-prefix=GRID
// RUN: not %t.serial grids 2>&1 | FileCheck %s --check-prefix=GRID
// RUN: not %t.serial mesh 2>&1 | FileCheck %s --check-prefix=CELL
// RUN: not %t.serial particles 2>&1 | FileCheck %s --check-prefix=STEP
// RUN: hpcweave-c++ --aspects=mpi,omp %s -o %t
// RUN: not %mpirun -n 2 %t grids 2>&1 | FileCheck %s --check-prefix=GRID
// RUN: not %mpirun -n 2 %t particles 2>&1 | FileCheck %s --check-prefix=STEP
// GRID: error: a kernel uses a field or grid directly
// CELL: error: cannot read a cell inside a kernel
// STEP: error: cannot start a step inside a kernel
#include <hpcweave/particle.hpp>
#include <hpcweave/sgrid.hpp>
#include <hpcweave/usgrid.hpp>

using namespace hpcweave;

int main(int, char** argv) {
  const std::string dsl = argv[1];
  if (dsl == "grid") {
    const sgrid::Grid<2> grid({200, 200});
    sgrid::Field u(grid, "u"), v(grid, "v");
    for_each(grid.cells(), write(v), [&](double& v) { HPCWEAVE_PARALLEL_SAFE v = u.at(0, 0); });
  } else if (dsl == "grids") {
    const sgrid::Grid<2> coarse({100, 100}), fine({200, 200});
    sgrid::Field u(coarse, "u"), v(fine, "v");
    for_each(fine.cells(), write(v), [&](double& v) { HPCWEAVE_PARALLEL_SAFE v = u.at(0, 0); });
  } else if (dsl == "mesh") {
    const usgrid::Set set("set", 10);
    usgrid::Field u(set, "u"), v(set, "v");
    for_each(set, write(v), [&](double& v) { HPCWEAVE_PARALLEL_SAFE v = u.at(0); });
  } else {
    particle::Particles<2> discs({{0, 0}, {20, 20}}, {.cutoff = 1, .block = 4});
    discs.add_lattice({0, 0}, {20, 20}, 2.0);
    particle::Attribute<double> u(discs, "u"), v(discs, "v");
    for_each(discs, write(v), [&](double& v) { HPCWEAVE_PARALLEL_SAFE v = u.at(1); });
  }
}
