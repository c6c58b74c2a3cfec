// RUN: hpcweave-c++ %s -o %t && %t | FileCheck %s
// RUN: not hpcweave-c++ -fsyntax-only -DCOPY %s 2>&1 | FileCheck %s --check-prefix=COPY
// RUN: not hpcweave-c++ --aspects=omp -DRACE %s -o %t.race 2>&1 | FileCheck %s --check-prefix=RACE
#include <hpcweave/sgrid.hpp>

#include <cstdio>

using namespace hpcweave::sgrid;

template <class Mistake> void report(const Mistake& mistake) {
  try {
    mistake();
    std::puts("no error");
  } catch (const Error& error) {
    std::puts(error.what());
  }
}

int main() {
  const Grid<2> grid({6, 4}, {.block = {2, 2}}), other({6, 4});
  Field<double, 2> u(grid, "u"), v(other, "v"), flux(grid, "flux", Centring::x_face);

#if defined(COPY)
  // COPY-DAG: declare the parameter for what is written as T& or auto&
  for_each(u.all(), write(u), [](auto u) { u = 1; });
  // COPY-DAG: a sweep along lines takes no Sum, Min or Max
  Sum<double> sum;
  for_each(forwards(u.all(), 0), previous(u), write(u), sum, [](double, double&, auto) {});
#elif defined(RACE)
  double total = 0;
  // RACE: mistakes.cpp:[[@LINE+1]]:{{[0-9]+}}: error: 'total' is written
  for_each(u.all(), write(u), [&](double& u) { total += u; });
#else
  // CHECK: mistakes.cpp:[[@LINE+1]]: no block holds the address (7, 0) of field 'u', which the kernel reads from (5, 0); give the field a condition on its right side
  report([&] { u.update([](auto u) { return u(2, 0); }); });
  // CHECK-NEXT: no block holds the address (0, 300) of field 'u', which spans (0, 0) to (5, 3)
  report([&] { u.update([](auto u) { return u(0, 300); }); });
  // CHECK-NEXT: mistakes.cpp:[[@LINE+1]]: the kernel reads field 'u' along the axis 2, which its grid lacks
  report([&] { u.update([axis = 2](auto u) { return u.along(axis, 1); }); });
  // CHECK-NEXT: no block holds the address (-1, 2) of field 'u'
  report([&] { u.at(-1, 2); });
  // CHECK-NEXT: cannot set (6, 0) of field 'u'
  report([&] { u.set({6, 0}, 1); });
  // CHECK-NEXT: field 'v' is on another grid than the range
  report([&] { for_each(u.all(), v, write(u), [](double, double&) {}); });
  // CHECK-NEXT: the range (0, 0) to (6, 3) goes beyond field 'u', which spans (0, 0) to (5, 3)
  report([&] { for_each(flux.all(), write(u), [](double&) {}); });
  // CHECK-NEXT: is given 'u' to write twice
  report([&] { for_each(u.all(), write(u), write(u), [](double&, double&) {}); });
  // CHECK-NEXT: a kernel uses a field or grid directly
  report([&] { u.fill([&](Cell c) { return flux.at(c.i, c.j); }); });
  // CHECK-NEXT: must be periodic on both its left and right sides
  report([&] { u.set_boundary(Side::left, periodic()); });
  // CHECK-NEXT: lacks one of those sides
  report([&] { u.set_boundary(Side::front, neumann()); });
  // CHECK-NEXT: cannot swap field 'u' and field 'flux'
  report([&] { swap(u, flux); });
  // CHECK-NEXT: no error
  report([&] { u.fill(2); });
#endif
}
