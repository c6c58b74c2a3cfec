/// Shortcuts for calls with constant arguments. Each gives the bits that the call would give, so it
/// is no matter which arguments a compiler knows.
#pragma once

#include <hpcweave/maths/calls.hpp>

// Such a body is inlined or ignored, but never emitted.
#define HPCWEAVE_BODY extern inline __attribute__((__gnu_inline__))

// NOLINTBEGIN(bugprone-macro-parentheses)
#if defined(__clang__) || defined(__ROUNDING_MATH__) || defined(HPCWEAVE_USES_FP_ENVIRONMENT)
#define HPCWEAVE_RETURN_IF_CERTAIN(Real, exact, ulps)
#define HPCWEAVE_FOLD(name, ulps) // Clang's plug-in calls the library itself.
#else
// g++ can work out a long double exactly. If only one Real is within our function's greatest error
// of that, then it is our result.
#define HPCWEAVE_RETURN_IF_CERTAIN(Real, exact, ulps)                                              \
  if (__builtin_constant_p(exact)) {                                                               \
    const Real __nearest = Real(exact);                                                            \
    if ((__builtin_isnormal(__nearest) || exact == 0) &&                                           \
        Real(__nearest + (exact - __nearest) * 0.5 / (1 - ulps)) == __nearest)                     \
      return __nearest;                                                                            \
  }
#define HPCWEAVE_FOLD_ONE(Real, f, name, ulps)                                                     \
  HPCWEAVE_BODY Real name##f(Real __x) noexcept {                                                  \
    HPCWEAVE_RETURN_IF_CERTAIN(Real, __builtin_##name##l(__x), ulps)                               \
    return hpcweave_##name##f(__x);                                                                \
  }
#define HPCWEAVE_FOLD(name, ulps)                                                                  \
  HPCWEAVE_FOLD_ONE(double, , name, ulps) HPCWEAVE_FOLD_ONE(float, f, name, HPCWEAVE_MATHS_ULPS)
#endif

// Only Clang does this by itself, and a substitute must get the calls that it always got.
#ifdef __clang__
#define HPCWEAVE_INLINES_ROOT true
#else
#define HPCWEAVE_INLINES_ROOT false
#endif

#define HPCWEAVE_POW(Real, f)                                                                      \
  HPCWEAVE_BODY Real pow##f(Real __x, Real __y) noexcept {                                         \
    if (__builtin_constant_p(__y)) {                                                               \
      if (__y == 2) return __x * __x;                                                              \
      if (__y == 1) return __x;                                                                    \
      if (__y == 0) return 1;                                                                      \
      if (__y == -1) return 1 / __x;                                                               \
      if (HPCWEAVE_INLINES_ROOT && __y == Real(0.5))                                               \
        return __builtin_fabs##f(__builtin_sqrt##f(__x == -__builtin_inf##f() ? -__x : __x));      \
      HPCWEAVE_RETURN_IF_CERTAIN(Real, __builtin_powl(__x, __y), HPCWEAVE_MATHS_ULPS)              \
    }                                                                                              \
    return hpcweave_pow##f(__x, __y);                                                              \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {
HPCWEAVE_MATHS_FOLDED(HPCWEAVE_FOLD)
HPCWEAVE_POW(double, )
HPCWEAVE_POW(float, f)
}

#undef HPCWEAVE_BODY
#undef HPCWEAVE_RETURN_IF_CERTAIN
#undef HPCWEAVE_FOLD_ONE
#undef HPCWEAVE_FOLD
#undef HPCWEAVE_INLINES_ROOT
#undef HPCWEAVE_POW
