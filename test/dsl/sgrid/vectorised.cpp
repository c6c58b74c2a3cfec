// GCC vectorises a kernel that calls a large helper, and the paper's loops however they are woven.
// RUN: env HPCWEAVE_CXX=g++ hpcweave-c++ --aspects=mpi,omp -O2 -fopt-info-vec -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s
// CHECK: rows.hpp:{{.*}} loop vectorized
// RUN: env HPCWEAVE_CXX=g++ hpcweave-c++ --aspects=mpi,omp -O3 -fopt-info-vec -c \
// RUN:   %samples/sgrid/listing1.cpp -o %t.o 2>&1 | FileCheck %s --check-prefix=PAPER
// PAPER-COUNT-2: {{(paper.hpp|listing1.cpp):.*}} loop vectorized
#include <hpcweave/sgrid.hpp>

using namespace hpcweave::sgrid;

double rings(Stencil<double, 3> u) {
  const auto ring = [&](int r) {
    return u(r, 0, 0) + u(-r, 0, 0) + u(0, r, 0) + u(0, -r, 0) + u(0, 0, r) + u(0, 0, -r);
  };
  return ring(1) - ring(2) + ring(3) - ring(4);
}

void step(Field<double, 3>& u) {
  u.update([](auto u) { return rings(u); });
}
