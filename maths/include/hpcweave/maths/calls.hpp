/// Has the names of the C library's maths functions stand for hpcweave's. With -fno-builtin-exp and
/// its like, the compiler then neither evaluates nor rewrites a call by rules of its own.
#pragma once

#include <hpcweave/maths/constants.hpp>
#include <hpcweave/maths/exact.hpp>
#include <hpcweave/maths/functions.hpp>

// Such a body is inlined or ignored, but never emitted.
#define HPCWEAVE_BODY extern inline __attribute__((__gnu_inline__)) HPCWEAVE_MATHS_CONSTEXPR

#ifdef __clang__
// Unoptimised code for a GPU has nothing to call in place of the body.
#define HPCWEAVE_SHORT_BODY __attribute__((__always_inline__)) HPCWEAVE_BODY
// Only Clang does this by itself, and a substitute must get the calls that it always got.
#define HPCWEAVE_INLINES_ROOT true
#else
#define HPCWEAVE_SHORT_BODY HPCWEAVE_BODY
#define HPCWEAVE_INLINES_ROOT false
#endif

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HPCWEAVE_RENAME(Result, name, parameters)                                                  \
  Result name parameters noexcept __asm__("hpcweave_" #name);

/// `value` is what the optimiser is to see.
#define HPCWEAVE_DEFINE(Real, name, f, parameters, arguments, value)                               \
  HPCWEAVE_SHORT_BODY Real name##f parameters noexcept {                                           \
    return HPCWEAVE_IF_EVALUATED(HPCWEAVE_EVALUATED(name, f, arguments), value);                   \
  }

// To Clang, a body that calls its own symbol under another name is a recursion without end. So
// there these functions have no body, and pow, which needs one, has a second symbol.
#ifdef __clang__
#define HPCWEAVE_FOLD(Real, name, f, parameters, arguments, ulps)                                  \
  HPCWEAVE_MATHS_CONST HPCWEAVE_RENAME(Real, name##f, parameters)
#define HPCWEAVE_SYMBOL_OF_POW(f) "hpcweave_outlined_pow" #f
#else
#define HPCWEAVE_FOLD(Real, name, f, parameters, arguments, ulps)                                  \
  HPCWEAVE_MATHS_CONST HPCWEAVE_BODY HPCWEAVE_RENAME(Real, name##f, parameters) HPCWEAVE_DEFINE(   \
      Real, name, f, parameters, arguments, HPCWEAVE_FOLDED(Real, ulps, name, f, arguments))
#define HPCWEAVE_SYMBOL_OF_POW(f) "hpcweave_pow" #f
#endif

#define HPCWEAVE_UNARY(name, ulps)                                                                 \
  HPCWEAVE_FOLD(double, name, , (double __x), (__x), ulps)                                         \
  HPCWEAVE_FOLD(float, name, f, (float __x), (__x), HPCWEAVE_MATHS_ULPS)
#define HPCWEAVE_BINARY(name, ulps)                                                                \
  HPCWEAVE_FOLD(double, name, , (double __x, double __y), (__x, __y), ulps)                        \
  HPCWEAVE_FOLD(float, name, f, (float __x, float __y), (__x, __y), HPCWEAVE_MATHS_ULPS)
#define HPCWEAVE_BESSEL(name)                                                                      \
  HPCWEAVE_FOLD(double, name, , (double __x), (__x), 1.)                                           \
  HPCWEAVE_FOLD(float, name, f, (float __x), (__x), 1.)

// For these exponents, the power is one exactly rounded operation.
#define HPCWEAVE_POWER(Real, f)                                                                    \
  (!__builtin_constant_p(__y) ? hpcweave_pow##f(__x, __y)                                          \
   : __y == 2                 ? __x * __x                                                          \
   : __y == 1                 ? __x                                                                \
   : __y == 0                 ? 1                                                                  \
   : __y == -1                ? 1 / __x                                                            \
   : HPCWEAVE_INLINES_ROOT && __y == Real(0.5)                                                     \
       ? __builtin_fabs##f(__builtin_sqrt##f(__x == -__builtin_inf##f() ? -__x : __x))             \
       : HPCWEAVE_FOLDED(Real, HPCWEAVE_MATHS_ULPS, pow, f, (__x, __y)))

#define HPCWEAVE_EXACT(Real, name, f, parameters, arguments)                                       \
  HPCWEAVE_SHORT_BODY Real name##f parameters noexcept {                                           \
    return ::hpcweave::maths::exact::name arguments;                                               \
  }
#define HPCWEAVE_EXTREME(Real, name, f)                                                            \
  HPCWEAVE_SHORT_BODY HPCWEAVE_RENAME(Real, name##f, (Real, Real))                                 \
      HPCWEAVE_EXACT(Real, name, f, (Real __x, Real __y), (__x, __y))

#define HPCWEAVE_OTHERS(Real, f)                                                                   \
  HPCWEAVE_MATHS_CONST HPCWEAVE_SHORT_BODY Real pow##f(Real, Real) noexcept __asm__(               \
      HPCWEAVE_SYMBOL_OF_POW(f));                                                                  \
  HPCWEAVE_DEFINE(Real, pow, f, (Real __x, Real __y), (__x, __y), HPCWEAVE_POWER(Real, f))         \
  HPCWEAVE_FOLD(Real, jn, f, (int __n, Real __x), (__n, __x), 1.)                                  \
  HPCWEAVE_FOLD(Real, yn, f, (int __n, Real __x), (__n, __x), 1.)                                  \
  HPCWEAVE_RENAME(Real, lgamma##f, (Real))                                                         \
  HPCWEAVE_RENAME(void, sincos##f, (Real, Real*, Real*))                                           \
  HPCWEAVE_EXTREME(Real, fmin, f)                                                                  \
  HPCWEAVE_EXTREME(Real, fmax, f)                                                                  \
  HPCWEAVE_EXACT(Real, fdim, f, (Real __x, Real __y), (__x, __y))                                  \
  HPCWEAVE_EXACT(Real, floor, f, (Real __x), (__x))                                                \
  HPCWEAVE_EXACT(Real, ceil, f, (Real __x), (__x))                                                 \
  HPCWEAVE_EXACT(Real, trunc, f, (Real __x), (__x))                                                \
  HPCWEAVE_EXACT(Real, round, f, (Real __x), (__x))                                                \
  HPCWEAVE_EXACT(Real, rint, f, (Real __x), (__x))                                                 \
  HPCWEAVE_EXACT(Real, nearbyint, f, (Real __x), (__x))                                            \
  inline Real hpcweave_cabs##f(__complex__ Real __z) noexcept {                                    \
    return hypot##f(__real__ __z, __imag__ __z);                                                   \
  }                                                                                                \
  inline Real hpcweave_carg##f(__complex__ Real __z) noexcept {                                    \
    return atan2##f(__imag__ __z, __real__ __z);                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

#pragma GCC visibility push(default)
extern "C" {
HPCWEAVE_MATHS_FOLDED(HPCWEAVE_UNARY)
HPCWEAVE_MATHS_FOLDED_BINARY(HPCWEAVE_BINARY)
HPCWEAVE_MATHS_BESSEL(HPCWEAVE_BESSEL)
HPCWEAVE_OTHERS(double, )
HPCWEAVE_OTHERS(float, f)
}
#pragma GCC visibility pop

#undef HPCWEAVE_BODY
#undef HPCWEAVE_SHORT_BODY
#undef HPCWEAVE_INLINES_ROOT
#undef HPCWEAVE_RENAME
#undef HPCWEAVE_DEFINE
#undef HPCWEAVE_FOLD
#undef HPCWEAVE_SYMBOL_OF_POW
#undef HPCWEAVE_UNARY
#undef HPCWEAVE_BINARY
#undef HPCWEAVE_BESSEL
#undef HPCWEAVE_POWER
#undef HPCWEAVE_EXACT
#undef HPCWEAVE_EXTREME
#undef HPCWEAVE_OTHERS
