/// Has the names of the C library's maths functions stand for hpcweave's. With -fno-builtin-exp and
/// its like, the compiler then neither evaluates nor rewrites a call by rules of its own.
#pragma once

#include <hpcweave/maths/functions.hpp>

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HPCWEAVE_RENAME(attributes, Result, name, ...)                                             \
  attributes Result name(__VA_ARGS__) noexcept __asm__("hpcweave_" #name);
#define HPCWEAVE_TWINS(attributes, name)                                                           \
  HPCWEAVE_RENAME(attributes, double, name, double)                                                \
  HPCWEAVE_RENAME(attributes, float, name##f, float)
#define HPCWEAVE_VECTORISED(name) HPCWEAVE_TWINS(HPCWEAVE_MATHS_SIMD, name)
#define HPCWEAVE_UNARY(name) HPCWEAVE_TWINS(HPCWEAVE_MATHS_CONST, name)
#define HPCWEAVE_BINARY(name)                                                                      \
  HPCWEAVE_RENAME(HPCWEAVE_MATHS_CONST, double, name, double, double)                              \
  HPCWEAVE_RENAME(HPCWEAVE_MATHS_CONST, float, name##f, float, float)

// Such a body is only ever inlined.
#define HPCWEAVE_BODY extern inline __attribute__((__gnu_inline__, __always_inline__))

#define HPCWEAVE_OTHERS(Real, f)                                                                   \
  HPCWEAVE_RENAME(HPCWEAVE_MATHS_CONST, Real, jn##f, int, Real)                                    \
  HPCWEAVE_RENAME(HPCWEAVE_MATHS_CONST, Real, yn##f, int, Real)                                    \
  HPCWEAVE_RENAME(, void, sincos##f, Real, Real*, Real*)                                           \
  /* The library does the same for these exponents, so it is no matter which are constants. */     \
  HPCWEAVE_BODY Real pow##f(Real __x, Real __y) noexcept {                                         \
    if (__builtin_constant_p(__y)) {                                                               \
      if (__y == 2) return __x * __x;                                                              \
      if (__y == 1) return __x;                                                                    \
      if (__y == 0) return 1;                                                                      \
      if (__y == -1) return 1 / __x;                                                               \
      if (HPCWEAVE_INLINES_ROOT && __y == Real(0.5))                                               \
        return __builtin_fabs##f(__builtin_sqrt##f(__x == -__builtin_inf##f() ? -__x : __x));      \
    }                                                                                              \
    return hpcweave_pow##f(__x, __y);                                                              \
  }                                                                                                \
  HPCWEAVE_BODY Real hpcweave_cabs##f(__complex__ Real __z) noexcept {                             \
    return hypot##f(__real__ __z, __imag__ __z);                                                   \
  }                                                                                                \
  HPCWEAVE_BODY Real hpcweave_carg##f(__complex__ Real __z) noexcept {                             \
    return atan2##f(__imag__ __z, __real__ __z);                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

// As each compiler does by itself, so that a substitute gets the calls that it always got.
#ifdef __clang__
#define HPCWEAVE_INLINES_ROOT true
#else
#define HPCWEAVE_INLINES_ROOT false
#endif

#pragma GCC visibility push(default)
extern "C" {
HPCWEAVE_MATHS_VECTORISED(HPCWEAVE_VECTORISED)
HPCWEAVE_MATHS_UNARY(HPCWEAVE_UNARY)
HPCWEAVE_MATHS_BESSEL(HPCWEAVE_UNARY)
HPCWEAVE_MATHS_BINARY(HPCWEAVE_BINARY)
HPCWEAVE_TWINS(, lgamma)
HPCWEAVE_OTHERS(double, )
HPCWEAVE_OTHERS(float, f)
}
#pragma GCC visibility pop

#undef HPCWEAVE_RENAME
#undef HPCWEAVE_TWINS
#undef HPCWEAVE_VECTORISED
#undef HPCWEAVE_UNARY
#undef HPCWEAVE_BINARY
#undef HPCWEAVE_BODY
#undef HPCWEAVE_OTHERS
#undef HPCWEAVE_INLINES_ROOT
