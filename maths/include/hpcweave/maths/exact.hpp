/// Functions that need no rounding, but that compilers leave as calls, which keep a loop scalar.
/// Each is a few operations without a branch, and has the contract of its namesake in C.
#pragma once

// `#pragma GCC optimize("Ofast")` would cancel the sums that do the rounding.
#ifdef __clang__
#define HPCWEAVE_IN_ORDER _Pragma("clang fp reassociate(off)")
#else
#define HPCWEAVE_IN_ORDER
#pragma GCC push_options
#pragma GCC reset_options
#endif

// Before SSE4.1, x86 has no instruction that rounds.
#if defined(__SSE2_MATH__) && !defined(__SSE4_1__) && !defined(__ASSOCIATIVE_MATH__) &&            \
    !defined(HPCWEAVE_USES_FP_ENVIRONMENT)
#define HPCWEAVE_ROUND_BY(sums, builtin) (__builtin_is_constant_evaluated() ? (builtin) : (sums))
#else
#define HPCWEAVE_ROUND_BY(sums, builtin) (builtin)
#endif

// The ordinary comparison has an instruction for the minimum, but raises a flag for a NaN.
#ifdef HPCWEAVE_USES_FP_ENVIRONMENT
#define HPCWEAVE_IS_LESS(x, y) __builtin_isless(x, y)
#else
#define HPCWEAVE_IS_LESS(x, y) ((x) < (y))
#endif

extern "C++" {
namespace hpcweave { // NOLINT(modernize-concat-nested-namespaces): units in C++11 read this.
namespace maths {
namespace exact {

// In C, fmin(0., -0.) may be either zero, and compilers swap the arguments as they please. Here, of
// two that are equal, the result is the second.

template <class _Real> constexpr _Real __first_if(bool __is_first, _Real __x, _Real __y) {
  return __is_first ? __x : __y;
}
/// Then the order of the arguments is no matter, and `x` does best in second place.
template <class _Real> constexpr bool __is_plain_constant(_Real __x) {
  return __builtin_constant_p(__x) && !__builtin_isnan(__x) && __x != 0;
}
template <class _Real> constexpr _Real fmin(_Real __x, _Real __y) {
  return __is_plain_constant(__x) ? __first_if(HPCWEAVE_IS_LESS(__y, __x), __y, __x)
                                  : __first_if(__builtin_isnan(__y), __x,
                                               __first_if(HPCWEAVE_IS_LESS(__x, __y), __x, __y));
}
template <class _Real> constexpr _Real fmax(_Real __x, _Real __y) {
  return __is_plain_constant(__x) ? __first_if(HPCWEAVE_IS_LESS(__x, __y), __y, __x)
                                  : __first_if(__builtin_isnan(__y), __x,
                                               __first_if(HPCWEAVE_IS_LESS(__y, __x), __x, __y));
}
template <class _Real> constexpr _Real fdim(_Real __x, _Real __y) {
  return __builtin_islessequal(__x, __y) ? 0 : __x - __y;
}

constexpr double __epsilon(double) { return __DBL_EPSILON__; }
constexpr float __epsilon(float) { return __FLT_EPSILON__; }
constexpr double __magnitude(double __x) { return __builtin_fabs(__x); }
constexpr float __magnitude(float __x) { return __builtin_fabsf(__x); }
constexpr double __signed_as(double __x, double __sign) { return __builtin_copysign(__x, __sign); }
constexpr float __signed_as(float __x, float __sign) { return __builtin_copysignf(__x, __sign); }

template <class _Real> constexpr bool __has_sign(_Real __x) { return __builtin_signbit(__x); }
constexpr bool __has_sign(double __x) { return __signed_as(1., __x) < 0; }

template <class _Real> constexpr _Real __there_and_back(_Real __x, _Real __shift) {
  HPCWEAVE_IN_ORDER
  return (__x + __shift) - __shift;
}
/// A whole number next to `x`, as the rounding mode has it. A zero may have the wrong sign.
template <class _Real>
constexpr _Real __whole(_Real __x, _Real __all_whole = 1 / __epsilon(_Real())) {
  return __there_and_back(__x, __signed_as(__magnitude(__x) < __all_whole ? __all_whole : 0, __x));
}
template <class _Real> constexpr _Real __at_most(_Real __x, _Real __near) {
  return __near + (__near > __x ? _Real(-1) : _Real(0));
}
template <class _Real> constexpr _Real __below(_Real __x) { return __at_most(__x, __whole(__x)); }

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HPCWEAVE_ROUNDING(name, magnitude)                                                         \
  template <class _Real> constexpr _Real name(_Real __x) {                                         \
    return HPCWEAVE_ROUND_BY(__signed_as(magnitude, __x), sizeof(_Real) == 8                       \
                                                              ? _Real(__builtin_##name(__x))       \
                                                              : __builtin_##name##f(float(__x)));  \
  }
// NOLINTEND(bugprone-macro-parentheses)
HPCWEAVE_ROUNDING(floor, __below(__x))
HPCWEAVE_ROUNDING(ceil, __below(-__x))
HPCWEAVE_ROUNDING(trunc, __below(__magnitude(__x)))
HPCWEAVE_ROUNDING(round, __below(__magnitude(__x) + (2 - __epsilon(__x)) / 4))
HPCWEAVE_ROUNDING(rint, __whole(__x))
HPCWEAVE_ROUNDING(nearbyint, __whole(__x))

} // namespace exact
} // namespace maths
} // namespace hpcweave
}

#ifndef __clang__
#pragma GCC pop_options
#endif

#undef HPCWEAVE_IN_ORDER
#undef HPCWEAVE_ROUND_BY
#undef HPCWEAVE_IS_LESS
#undef HPCWEAVE_ROUNDING
