// Rings of one field share their cells, and a mirror's sign is applied to those just once.
// RUN: hpcweave-c++ --aspects=mpi,omp -O2 %s -o %t
// RUN: env HPCWEAVE_CACHE_MIB=0 %t throw | FileCheck %s --check-prefixes=CHECK,THROW
// RUN: %layouts '1x1 3x2' %t | FileCheck %s
// RUN: env HPCWEAVE_CACHE_MIB=0 %layouts '1x1 3x2' %t | FileCheck %s
#include <hpcweave/sgrid.hpp>

#include <cstdio>

using namespace hpcweave::sgrid;

int main(int argc, char** /*argv*/) {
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

  // Only one rank can catch what a kernel throws.
  if (argc == 1) return 0;
  const auto read_right = [&] {
    for_each(q.all(), p, write(q), [](auto p, double& q) { q = p(2); });
  };
  Field<double, 1> w(grid, "w", dirichlet([](Cell c) {
                       if (c.i < 0) throw 7;
                       return 0.0;
                     }));
  read_right();
  try {
    for_each(u.all(), u, w, p, write(u),
             [](auto u, auto w, auto p, double& next) { next = u(-1) + w(-1) + p(1); });
  } catch (int) {
    read_right();
    std::printf("caught %g\n", q.at(10));
    // THROW-NEXT: caught -12
  }
}
