// Kernels compute in the program's floating-point mode, and it sees their flags and no others.
// RUN: hpcweave-c++ --aspects=mpi,omp,tile -O2 %s -o %t
// RUN: env HPCWEAVE_TILE_DEPTH=4 %layouts '1x1 1x3 3x2' %t | FileCheck %s
#include "Inputs/every_dsl.hpp"

#include <cfenv>
#include <cstdio>

namespace {

constexpr int serious = FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW;

/// Divides by the distance from `pole`.
struct Quotient {
  double numerator, pole;
  double operator()(double value) const { return numerator / (value - pole); }
};

template <class Model> bool follows_rounding(Model& model) {
  std::fesetround(FE_UPWARD);
  model.apply(Quotient{1, -1});
  std::fesetround(FE_TONEAREST);
  for (const long i : {2L, 20'000L, models::size - 1})
    if (std::fma(model.at(i), double(i + 1), -1) < 0) return false;
  return true;
}

} // namespace

int main() {
  models::for_each_model([](auto& model) {
    const double last = [&] {
      feenableexcept(serious);
      const bool rounds = follows_rounding(model);
      fedisableexcept(serious);
      std::printf("%s rounds %d", model.name, rounds);
      return model.at(models::size - 1);
    }();

    std::feclearexcept(FE_ALL_EXCEPT);
    model.apply(Quotient{1, last});
    std::printf(", raises %d", std::fetestexcept(serious) == FE_DIVBYZERO);
    std::feclearexcept(FE_ALL_EXCEPT);
    model.apply(Quotient{1, -1});
    std::printf(", then %d\n", std::fetestexcept(serious));
  });
  // CHECK: grid rounds 1, raises 1, then 0
  // CHECK-NEXT: stencil rounds 1, raises 1, then 0
  // CHECK-NEXT: paper rounds 1, raises 1, then 0
  // CHECK-NEXT: mesh rounds 1, raises 1, then 0
  // CHECK-NEXT: particles rounds 1, raises 1, then 0
  // CHECK-NEXT: pairs rounds 1, raises 1, then 0
  // CHECK-NEXT: own rounds 1, raises 1, then 0
}
