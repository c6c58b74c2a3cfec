// A checked build reports reads of cells that were never written, and changes no other result.
// RUN: hpcweave-c++ --aspects=mpi,omp -DHPCWEAVE_CHECKED %s -o %t
// RUN: %layouts '1x1 3x1' %t | FileCheck %s
#include <hpcweave/sgrid.hpp>

#include <cstdio>

using namespace hpcweave::sgrid;

int main() {
  const Grid<2> grid({6, 4}, {.block = {2, 2}});
  Field<double, 2> u(grid, "u", mirrored(-1)), v(grid, "v");
  for_each(u.interior(), write(u), [](double& u) { u += 2; });
  for_each(u.interior(), u, write(v), [](double u, double& v) { v = 3 * u; });
  std::printf("%g\n", v.at(4, 2));
  // CHECK: 6

  try {
    // CHECK-NEXT: checked.cpp:[[@LINE+1]]: at the cell (4, 1) the kernel reads field 'u' at the offset (1, 0), where it was never written
    for_each(u.interior(), u, write(v), [](auto u, double& v) { v = u(1, 0); });
  } catch (const Error& error) {
    std::puts(error.what());
  }
  try {
    u.at(-1, 1);
  } catch (const Error& error) {
    std::puts(error.what());
    // CHECK-NEXT: field 'u' was never written at (-1, 1)
  }
}
