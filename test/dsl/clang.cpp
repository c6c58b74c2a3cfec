// With Clang as the real compiler, every DSL gives the bits of a plain loop on any layout.
// RUN: hpcweave-c++ --compiler="%clangxx" $(%root/utils/clang-openmp-flags) --aspects=mpi,omp,tile \
// RUN:   -O2 -march=native -Wall -Wextra -Werror %s -o %t
// RUN: env HPCWEAVE_TILE_DEPTH=4 %layouts '1x1 1x3 3x2' %t | FileCheck %s
#include "Inputs/every_dsl.hpp"

#include <cstdio>

int main() {
  const auto change = [](double value) { return value * 0.1 + 1 / (value + 3); };
  constexpr int steps = 3;
  models::for_each_model([&](auto& model) {
    for (int step = 0; step < steps; ++step) model.apply(change);
    int same = 0;
    for (models::Index i = 0; i < models::size; i += 997) {
      auto expected = double(i);
      for (int step = 0; step < steps; ++step) expected = change(expected);
      same += model.at(i) == expected;
    }
    std::printf("%s %d\n", model.name, same);
  });
  // CHECK: grid 37
  // CHECK-NEXT: stencil 37
  // CHECK-NEXT: paper 37
  // CHECK-NEXT: mesh 37
  // CHECK-NEXT: particles 37
  // CHECK-NEXT: pairs 37
  // CHECK-NEXT: own 37
}
