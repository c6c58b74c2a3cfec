// Loops of fmin, floor and their like are vectorised, and agree with the C library's functions.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: hpcweave-c++ -O2 -fopt-info-vec-optimized=notes %s -o app && ./app | FileCheck %s
// RUN: grep 'exact_functions.cpp:.*loop vectorized using 16' notes | count 28
// RUN: hpcweave-c++ -O2 -march=native %s -o app && ./app | FileCheck %s
// RUN: hpcweave-c++ -O0 %s -o app && ./app | FileCheck %s
// RUN: hpcweave-c++ --compiler=clang++ -O2 -Rpass=loop-vectorize %s -c -o clang.o 2> notes
// RUN: grep 'exact_functions.cpp:.*vectorized loop' notes | count 28
// RUN: nm -u clang.o | not grep -E 'fm(in|ax)|fdim|floor|ceil|trunc|round|rint$'
// RUN: hpcweave-c++ clang.o -o app && ./app | FileCheck %s
// CHECK: {{^}}0 wrong
#include <cmath>
#include <cstdio>
#include <limits>
#include <vector>

#include <dlfcn.h>

namespace {

int wrong = 0;

template <class Real> std::vector<Real> arguments() {
  using Limits = std::numeric_limits<Real>;
  const Real whole = 1 / Limits::epsilon();
  std::vector<Real> all;
  for (const Real x : {Real(0), Real(0.5), Real(1), Real(1.5), Real(2.5), Real(7.3), whole / 2,
                       whole, 2 * whole, Limits::infinity(), Limits::quiet_NaN()})
    for (const Real near : {std::nextafter(x, Real(0)), x, std::nextafter(x, Limits::infinity())})
      all.insert(all.end(), {near, -near});
  return all;
}

template <class Real> using Loop = void(int, const Real*, const Real*, Real*);

template <class Real>
[[gnu::noinline]] void compare(const char* name, Loop<Real>* loop, Real (*expected)(Real, Real)) {
  const std::vector<Real> x = arguments<Real>();
  for (const Real second : x) {
    std::vector<Real> y = x, results = x;
    y.assign(x.size(), second);
    loop(int(x.size()), x.data(), y.data(), results.data());
    for (std::size_t i = 0; i < x.size(); ++i) {
      const Real want = expected(x[i], second), got = results[i];
      if (std::isnan(want) ? std::isnan(got)
                           : want == got && std::signbit(want) == std::signbit(got))
        continue;
      ++wrong;
      std::printf("%s at %a, %a is %a\n", name, double(x[i]), double(second), double(got));
    }
  }
}

/// By way of the C library's function of long doubles, out of the compiler's sight.
template <class... Reals> long double in_c(const char* name, Reals... x) {
  using Function = long double(decltype(1.L * x)...);
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name))(x...);
}

#define COMPARE(ours, theirs)                                                                      \
  compare<Real>(                                                                                   \
      #ours,                                                                                       \
      [](int count, const Real* xs, const Real* ys, Real* results) {                               \
        _Pragma("omp simd") for (int i = 0; i < count; ++i) {                                      \
          [[maybe_unused]] const Real x = xs[i], y = ys[i];                                        \
          results[i] = ours;                                                                       \
        }                                                                                          \
      },                                                                                           \
      [](Real x, [[maybe_unused]] Real y) { return Real(theirs); })

template <class Real> void compare_all() {
  // C leaves open which of two zeros is the result.
  COMPARE(std::fmin(x, y), x == y ? y : in_c("fminl", x, y));
  COMPARE(std::fmax(x, y), x == y ? y : in_c("fmaxl", x, y));
  COMPARE(std::fmin(Real(1), x), in_c("fminl", 1, x));
  COMPARE(std::fmax(Real(1), x), in_c("fmaxl", 1, x));
  COMPARE(std::fmax(Real(0), x), x == 0 ? x : in_c("fmaxl", 0, x));
  COMPARE(std::fmin(x, Real(0)), x == 0 ? 0 : in_c("fminl", x, 0));
  COMPARE(std::fdim(x, y), in_c("fdiml", x, y) == 0 ? 0 : x - y);
  COMPARE(std::floor(x), in_c("floorl", x));
  COMPARE(std::ceil(x), in_c("ceill", x));
  COMPARE(std::trunc(x), in_c("truncl", x));
  COMPARE(std::round(x), in_c("roundl", x));
  COMPARE(std::rint(x), in_c("rintl", x));
  COMPARE(-std::nearbyint(x), -in_c("nearbyintl", x));
  COMPARE(std::signbit(y) ? std::copysign(x, y) : std::fabs(x), in_c("copysignl", x, y));
}

} // namespace

int main() {
  compare_all<double>();
  compare_all<float>();
  std::printf("%d wrong\n", wrong);
}
