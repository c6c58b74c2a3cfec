// Rings of one field share their cells, and a mirror's sign is applied to those just once.
// RUN: hpcweave-c++ --aspects=mpi,omp -O2 %s -o %t
// RUN: %layouts '1x1 3x2' %t | FileCheck %s
// RUN: env HPCWEAVE_CACHE_MIB=0 %layouts '1x1 3x2' %t | FileCheck %s
#include <hpcweave/sgrid.hpp>

#include <cstdio>

using namespace hpcweave::sgrid;

int main() {
  const Grid<1> grid({12}, {.block = {2}});
  Field<double, 1> u(grid, "u", mirrored(-1)), p(grid, "p", mirrored(-1)), q(grid, "q");
  const auto count = [](Cell c) { return double(c.i + 1); };
  u.fill(count);
  p.fill(count);

  for_each(u.all(), u, u, write(u),
           [](auto a, auto b, double& next) { next = a(-1) + 10 * b(-3); });
  std::printf("twice %g %g %g\n", u.at(0), u.at(2), u.at(11));
  // CHECK: twice -31 -8 101

  // Between two readings of p, a kernel reads it with another reach on a few blocks only.
  for (int step = 0; step < 3; ++step) {
    for_each(q.all(), p, write(q), [](auto p, double& q) { q = p(-1); });
    for_each(u.all().slice(0, 6, 12), u, p, write(u),
             [](auto u, auto p, double& next) { next = u(-1) + p(-2); });
  }
  std::printf("part %g\n", q.at(0));
  // CHECK-NEXT: part -1
}
