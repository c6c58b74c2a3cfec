// Kernels vectorise as scientists write them, and the build says so, or says what to change.
// RUN: env HPCWEAVE_CXX=g++ hpcweave-c++ --report -O3 -march=x86-64-v3 -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --match-full-lines
// RUN: hpcweave-c++ --aspects=tile --report -O2 -c %S/Inputs/tiled.cpp -o %t.o 2>&1 \
// RUN:   | FileCheck %S/Inputs/tiled.cpp --implicit-check-not='note:{{.*}}tiled'
// RUN: env HPCWEAVE_CXX=g++ hpcweave-c++ --report -Os -c %S/Inputs/pointwise.cpp -o %t.o 2>&1 \
// RUN:   | FileCheck %S/Inputs/pointwise.cpp
// RUN: %rest-if-thorough
// RUN: env HPCWEAVE_CXX="%clangxx" hpcweave-c++ --report -O3 -march=x86-64-v3 -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --match-full-lines
#include <hpcweave/sgrid.hpp>

#include <cassert>
#include <cmath>

using namespace hpcweave::sgrid;

struct Gas {
  double density;
  std::array<double, 2> momentum;
};

double minmod(double a, double b) {
  if (a * b <= 0) return 0;
  if (a > 0) return std::fmin(a, b);
  return std::fmax(a, b);
}

void natural(Field<double, 2>& u, Field<Gas, 2>& gas, Field<std::array<float, 19>, 2>& f) {
  // CHECK: {{.*}}natural.cpp:[[@LINE+1]]: remark: this kernel is vectorised
  u.update([](auto u) { return minmod(u(1, 0) - u(0, 0), u(0, 0) - u(-1, 0)); });

  // CHECK-NEXT: {{.*}}natural.cpp:[[@LINE+1]]: remark: this kernel is vectorised
  u.update([](auto u) {
    const int upwind = u(0, 0) > 0 ? -1 : 1;
    return u(0, upwind) - u(2 * upwind, 0);
  });

  // CHECK-NEXT: {{.*}}natural.cpp:[[@LINE+1]]: remark: this kernel is vectorised
  gas.update([](auto gas) {
    Gas next = gas(0, 0);
    for (const int axis : {0, 1}) {
      const Gas ahead = gas.along(axis, 1);
      next.density -= ahead.momentum[axis];
      for (int k = 0; k < 2; ++k) next.momentum[k] -= ahead.momentum[k] / ahead.density;
    }
    return next;
  });

  // CHECK-NEXT: {{.*}}natural.cpp:[[@LINE+1]]: remark: this kernel is vectorised
  for_each(f.all(), f, write(f), [](auto f, auto& next) {
    for (int q = 0; q < 19; ++q) next[q] = 0.5F * f(q % 3 - 1, q / 7 - 1)[q];
  });

  // CHECK-NEXT: {{.*}}natural.cpp:[[@LINE+1]]: remark: this kernel is vectorised
  for_each(u.all(), u, write(gas), [](double u, Gas& gas) { gas.momentum[1] += u * gas.density; });

  // CHECK-NEXT: {{.*}}natural.cpp:[[@LINE+2]]: remark: this kernel is vectorised
  for_each(forwards(u.all(), 1), previous(u), write(u),
           [](double before, double& u) { u = 1 / (u - before); });
}

double elsewhere(double);

void hindered(Field<double, 2>& u, int radius, int axis) {
  // CHECK-NEXT: {{.*}}natural.cpp:[[@LINE+2]]: remark: this kernel is not vectorised
  // CHECK-NEXT: {{.*}}natural.cpp:[[@LINE+1]]: note: it calls a function that has no vector form{{.*}}
  u.fill([](Cell c) { return elsewhere(c.x); });

  // CHECK: {{.*}}natural.cpp:[[@LINE+1]]: remark: this kernel is not vectorised
  u.update([=](double u) {
    // CHECK-NEXT: {{.*}}natural.cpp:[[@LINE+1]]: note: it holds a loop that is not unrolled{{.*}}
    for (int round = 0; round < radius; ++round) u = 1 / (1 + u);
    return u;
  });

  // CHECK: {{.*}}natural.cpp:[[@LINE+2]]: remark: this kernel is not vectorised
  // CHECK-NEXT: {{.*}}: note: it can leave the loop{{.*}}
  u.update([](double u) {
    assert(u > 0);
    return 1 / u;
  });

  // CHECK: {{.*}}natural.cpp:[[@LINE+2]]: remark: this kernel is not vectorised
  // CHECK: {{.*}}natural.cpp:[[@LINE+1]]: note: each read is checked, as the compiler sees no bound{{.*}}
  u.update([](auto u) { return u(int(u(0, 0)), 0); });

  // CHECK: {{.*}}natural.cpp:[[@LINE+2]]: remark: this kernel is not vectorised
  // CHECK: {{.*}}natural.cpp:[[@LINE+1]]: note: each read is checked, as the compiler sees no bound{{.*}}
  u.update([=](auto u) { return u(0, 0) > 0 ? u.along(axis, -1) : u.along(axis, 1) / 3; });
}

struct Step {
  // CHECK: {{.*}}natural.cpp:[[@LINE+2]]: remark: this kernel is not vectorised
  // CHECK: {{.*}}natural.cpp:[[@LINE+1]]: note: each read is checked, as an offset is beyond 8
  void operator()(Stencil<double, 2> u, double& v) const { v = u(9, 0) / 3; }
};
struct HalfStep {
  // CHECK-NEXT: {{.*}}natural.cpp:[[@LINE+1]]: remark: this kernel is vectorised
  void operator()(Stencil<double, 2> u, double& v) const { v = u(4, 0) / 3; }
};

void named_alike(const Field<double, 2>& u, Field<double, 2>& v) {
  for_each(u.all(), u, write(v), Step());
  for_each(u.all(), u, write(v), HalfStep());
}
