// The values that stand in for those not yet fetched neither crash a kernel nor keep it searching.
// RUN: hpcweave-c++ --aspects=mpi -O1 %s -o %t
// RUN: timeout 100 %layouts '1x1 3x1' %t | FileCheck %s
#include <hpcweave/sgrid.hpp>

#include <cstdio>

using namespace hpcweave::sgrid;

int main() {
  const Grid<1> grid({120}, {.block = {40}});
  Field<int, 1> open(grid, "open", dirichlet(1)), x(grid, "x", dirichlet(-1)),
      result(grid, "result");
  x.fill([](Cell c) { return 2 * c.i; });
  for_each(x.interior(), x, write(result), [](auto x, int& out) { out = 100 / (x(1) - x(0)); });
  std::printf("quotient %d\n", result.at(39));
  // CHECK: quotient 50

  open.fill([](Cell c) { return c.i != 100; });
  for_each(open.all().slice(0, 0, 101), open, write(result), [](auto open, int& distance) {
    for (distance = 0; open(distance);) ++distance;
  });
  std::printf("distances %d %d\n", result.at(0), result.at(97));
  // CHECK: distances 100 3
}
