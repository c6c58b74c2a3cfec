// Each vector variant that this processor can run gives the scalar function's bits and flags.
#ifdef __x86_64__
#include "arguments.hpp"

#include <hpcweave/maths/functions.hpp>

#include <gtest/gtest.h>

#include <cstring>

namespace {

/// Takes arrays, so that its caller needs no particular instruction set.
template <class Real> using OnArrays = void(const Real* x, const Real* y, Real* result);

template <class Real> void compare(int lanes, OnArrays<Real>* variant, auto scalar) {
  const std::vector<Real> x = arguments::all<Real>(1);
  std::vector<Real> y = arguments::all<Real>(2);
  for (std::size_t i = 0; i < y.size(); i += 37) y[i] = Real(int(i % 7) - 2) / 2;
  for (const int mode : arguments::rounding_modes)
    for (std::size_t first = 0; first + lanes <= std::min(x.size(), y.size()); first += lanes) {
      Real together[16], alone[16];
      std::fesetround(mode);
      std::feclearexcept(FE_ALL_EXCEPT);
      variant(&x[first], &y[first], together);
      const int flags = std::fetestexcept(arguments::serious_flags);
      std::feclearexcept(FE_ALL_EXCEPT);
      for (int i = 0; i < lanes; ++i) alone[i] = scalar(x[first + i], y[first + i]);
      std::fesetround(FE_TONEAREST);
      ASSERT_EQ(flags, std::fetestexcept(arguments::serious_flags)) << x[first];
      ASSERT_EQ(std::memcmp(together, alone, lanes * sizeof(Real)), 0) << x[first];
    }
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
// A variant of one argument ignores the register that holds a second.
#define CHECK_VARIANT(set, isa, Real, lanes, kinds, name, ...)                                     \
  using Lanes_##isa##name [[gnu::vector_size(lanes * sizeof(Real))]] = Real;                       \
  extern "C" Lanes_##isa##name _ZGV##isa##N##lanes##kinds##_hpcweave_##name(Lanes_##isa##name,     \
                                                                            Lanes_##isa##name);    \
  [[gnu::target(#set)]] static void call_##isa##name(const Real* x, const Real* y, Real* result) { \
    Lanes_##isa##name xs, ys;                                                                      \
    std::memcpy(&xs, x, sizeof xs);                                                                \
    std::memcpy(&ys, y, sizeof ys);                                                                \
    xs = _ZGV##isa##N##lanes##kinds##_hpcweave_##name(xs, ys);                                     \
    std::memcpy(result, &xs, sizeof xs);                                                           \
  }                                                                                                \
  TEST(Vectors_##set, name) {                                                                      \
    if (!__builtin_cpu_supports(#set)) GTEST_SKIP();                                               \
    compare<Real>(lanes, call_##isa##name,                                                         \
                  [](Real x, [[maybe_unused]] Real y) { return hpcweave_##name(__VA_ARGS__); });   \
  }
// NOLINTEND(bugprone-macro-parentheses)

#define CHECK_TWINS(set, isa, doubles, floats, kinds, name, ...)                                   \
  CHECK_VARIANT(set, isa, double, doubles, kinds, name, __VA_ARGS__)                               \
  CHECK_VARIANT(set, isa, float, floats, kinds, name##f, __VA_ARGS__)
#define CHECK_EVERY_SET(...)                                                                       \
  CHECK_TWINS(sse2, b, 2, 4, __VA_ARGS__)                                                          \
  CHECK_TWINS(avx, c, 4, 8, __VA_ARGS__)                                                           \
  CHECK_TWINS(avx2, d, 4, 8, __VA_ARGS__)                                                          \
  CHECK_TWINS(avx512f, e, 8, 16, __VA_ARGS__)
#define CHECK_UNARY(name) CHECK_EVERY_SET(v, name, x)

HPCWEAVE_MATHS_VECTORISED(CHECK_UNARY)
CHECK_EVERY_SET(vv, pow, x, y)
#endif
