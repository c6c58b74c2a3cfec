/// What becomes of a call whose arguments g++ knows. Each way gives the bits that the call would
/// give at run time, so it is no matter which arguments it knows. For Clang, see the plug-in.
///
/// In these macros, `name` is a function of doubles, `f` makes it that of floats, and `arguments`
/// are in parentheses.
#pragma once

#include <cstddef> // It tells which C library this is.

// g++ alone takes most calls for constant expressions, so our functions are constexpr. A unit that
// declares one of them itself, without that word, has to do without.
#if defined(__GLIBC__) && !defined(__clang__) && !defined(_MATH_H) &&                              \
    !defined(HPCWEAVE_DECLARES_MATHS)
#define HPCWEAVE_MATHS_CONSTEXPR constexpr
#define HPCWEAVE_IF_EVALUATED(value, otherwise)                                                    \
  (__builtin_is_constant_evaluated() ? (value) : (otherwise))
#define HPCWEAVE_HIDES_C_FUNCTIONS
#if __cplusplus >= 201703L
#include <hpcweave/maths/algorithms.hpp>
#endif
#else
#define HPCWEAVE_MATHS_CONSTEXPR
#define HPCWEAVE_IF_EVALUATED(value, otherwise) (otherwise)
#endif

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HPCWEAVE_CALLED(name, f, arguments) hpcweave_##name##f arguments
#define HPCWEAVE_NEAREST(name, f, arguments) __builtin_##name##f arguments
#define HPCWEAVE_COMPUTED(name, f, arguments) HPCWEAVE_COMPUTED_AS_##f(name, arguments)
#define HPCWEAVE_COMPUTED_AS_(name, arguments) ::hpcweave::maths::name arguments
#define HPCWEAVE_COMPUTED_AS_f(name, arguments)                                                    \
  ::hpcweave::maths::narrowed(::hpcweave::maths::single::name arguments)

// The value in a constant expression, and so in the initialiser of a static variable.
#if __cplusplus < 201703L
#define HPCWEAVE_EVALUATED HPCWEAVE_NEAREST
#elif defined(HPCWEAVE_WOVEN_WITH)
// The weaver accepted the unit, so it needs no constant here, and a disagreement can wait for the
// link.
#define HPCWEAVE_EVALUATED(...)                                                                    \
  (HPCWEAVE_COMPUTED(__VA_ARGS__) == HPCWEAVE_NEAREST(__VA_ARGS__) ? HPCWEAVE_NEAREST(__VA_ARGS__) \
                                                                   : HPCWEAVE_CALLED(__VA_ARGS__))
#else
#define HPCWEAVE_EVALUATED HPCWEAVE_COMPUTED
#endif

// g++ can work out a long double exactly. If only one Real is within our function's greatest error
// of that, then it is our result. A bound of 1 is never enough. Below a power of two the next Real
// is half as far, and a bound above 3/4 can reach it, though no function misses an exact 1.
#define HPCWEAVE_IS_CERTAIN(Real, exact, ulps)                                                     \
  (ulps < 1 && __builtin_constant_p(exact) && (__builtin_isnormal(Real(exact)) || exact == 0) &&   \
   (ulps <= 0.75 || exact == 1 || __builtin_fabs(__builtin_significand(Real(exact))) != 1) &&      \
   Real(Real(exact) + (exact - Real(exact)) * 0.5 / (1 - ulps)) == Real(exact))

// The value for the optimiser.
#if defined(__clang__) || defined(__ROUNDING_MATH__) || defined(HPCWEAVE_USES_FP_ENVIRONMENT)
#define HPCWEAVE_FOLDED(Real, ulps, ...) HPCWEAVE_CALLED(__VA_ARGS__)
#else
#define HPCWEAVE_FOLDED(Real, ulps, name, f, arguments)                                            \
  (!__builtin_constant_p(HPCWEAVE_NEAREST(name, f, arguments))                                     \
       ? HPCWEAVE_CALLED(name, f, arguments)                                                       \
   : HPCWEAVE_IS_CERTAIN(Real, HPCWEAVE_NEAREST(name, l, arguments), ulps)                         \
       ? HPCWEAVE_NEAREST(name, f, arguments)                                                      \
       : Real(hpcweave_unless_substituted(HPCWEAVE_CALLED(name, f, arguments),                     \
                                          HPCWEAVE_NEAREST(name, f, arguments))))
#endif
// NOLINTEND(bugprone-macro-parentheses)
