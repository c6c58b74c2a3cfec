// The lanes of a vector loop never share a kernel's local array, with or without Clang's plug-in.
// RUN: hpcweave-c++ --compiler="%clangxx" -O2 -march=native -Rpass=loop-vectorize %s -o %t 2>&1 \
// RUN:   | grep 'rows.hpp.*vectorized loop'
// RUN: %t | FileCheck %s
// RUN: hpcweave --cxxflags > %t.flags && hpcweave --libs > %t.libs
// RUN: %clangxx @%t.flags -O2 -march=native %s @%t.libs -o %t.plain && %t.plain | FileCheck %s
//
// g++ errs only with scatters, which this processor may lack.
// RUN: hpcweave-c++ --compiler=g++ -O3 -march=skylake-avx512 -S %s -o %t.s
// RUN: not grep -w 'vscatter[a-z]*' %t.s
#include <hpcweave/sgrid.hpp>

#include <cstdio>

using namespace hpcweave::sgrid;

namespace {

double picked(double value, int k) {
  const std::array multiples{value, 2 * value, 3 * value};
  return multiples[k];
}

double placed(double value, int k) {
  std::array<double, 2> parts;
  parts[k & 1] = value;
  parts[1 - (k & 1)] = 5 * value;
  return parts[0] - 2 * parts[1];
}

template <auto Function> void check(const char* name) {
  constexpr int cells = 1000;
  const Grid<1> grid({cells});
  Field u(grid, "u");
  Field<int, 1> k(grid, "k");
  for (int i = 0; i < cells; ++i) u.set({i}, i), k.set({i}, i % 3);
  for_each(grid.cells(), k, write(u), [](int k, double& u) { u = Function(u, k); });
  for_each(grid.cells(), write(u), [](double& u) { u += 1; });
  int right = 0;
  for (int i = 0; i < cells; ++i) right += u.at(i) == Function(i, i % 3) + 1;
  std::printf("%s %d\n", name, right);
}

} // namespace

int main() {
  check<picked>("picked"); // CHECK: picked 1000
  check<placed>("placed"); // CHECK: placed 1000
}
