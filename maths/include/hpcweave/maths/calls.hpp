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
#define HPCWEAVE_UNARY(name) HPCWEAVE_TWINS(HPCWEAVE_MATHS_CONST, name)
#define HPCWEAVE_BINARY(name)                                                                      \
  HPCWEAVE_RENAME(HPCWEAVE_MATHS_CONST, double, name, double, double)                              \
  HPCWEAVE_RENAME(HPCWEAVE_MATHS_CONST, float, name##f, float, float)

#define HPCWEAVE_OTHERS(Real, f)                                                                   \
  HPCWEAVE_RENAME(HPCWEAVE_MATHS_CONST, Real, jn##f, int, Real)                                    \
  HPCWEAVE_RENAME(HPCWEAVE_MATHS_CONST, Real, yn##f, int, Real)                                    \
  HPCWEAVE_RENAME(, void, sincos##f, Real, Real*, Real*)                                           \
  inline Real hpcweave_cabs##f(__complex__ Real __z) noexcept {                                    \
    return hypot##f(__real__ __z, __imag__ __z);                                                   \
  }                                                                                                \
  inline Real hpcweave_carg##f(__complex__ Real __z) noexcept {                                    \
    return atan2##f(__imag__ __z, __real__ __z);                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

#pragma GCC visibility push(default)
extern "C" {
HPCWEAVE_MATHS_VECTORISED(HPCWEAVE_UNARY)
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
#undef HPCWEAVE_UNARY
#undef HPCWEAVE_BINARY
#undef HPCWEAVE_OTHERS
