/// The functions that give the same bits on every processor: `hpcweave_exp`, `hpcweave_expf` and so
/// on, each with the contract of its namesake in C. Programs reach them through <cmath>.
#pragma once

// Each list applies a macro to the names of functions of doubles. All have a twin for floats.
// clang-format off
#define HPCWEAVE_MATHS_VECTORISED(apply) apply(exp) apply(log) apply(sin) apply(cos)
#define HPCWEAVE_MATHS_UNARY(apply)                                                                \
  apply(exp2) apply(exp10) apply(expm1) apply(log2) apply(log10) apply(log1p) apply(cbrt)          \
  apply(tan) apply(asin) apply(acos) apply(atan) apply(sinh) apply(cosh) apply(tanh) apply(asinh)  \
  apply(acosh) apply(atanh) apply(erf) apply(erfc) apply(tgamma)
#define HPCWEAVE_MATHS_BESSEL(apply) apply(j0) apply(j1) apply(y0) apply(y1)
#define HPCWEAVE_MATHS_BINARY(apply) apply(atan2) apply(hypot)
#define HPCWEAVE_MATHS_COMPLEX(apply)                                                              \
  apply(cexp) apply(clog) apply(csqrt) apply(csin) apply(ccos) apply(ctan) apply(csinh)            \
  apply(ccosh) apply(ctanh) apply(casin) apply(cacos) apply(catan) apply(casinh) apply(cacosh)     \
  apply(catanh)

// Bounds on the error of a normal result, with room to spare, that constants.hpp relies on. The
// first is also that of pow, and of all floats.
#define HPCWEAVE_MATHS_ULPS 0.55
#define HPCWEAVE_MATHS_FOLDED(apply)                                                               \
  apply(exp, HPCWEAVE_MATHS_ULPS) apply(exp2, HPCWEAVE_MATHS_ULPS) apply(log, HPCWEAVE_MATHS_ULPS) \
  apply(log2, HPCWEAVE_MATHS_ULPS) apply(log10, HPCWEAVE_MATHS_ULPS)                               \
  apply(cbrt, HPCWEAVE_MATHS_ULPS) apply(tan, 0.7) apply(acos, 0.7) apply(atan, 0.7)               \
  apply(sin, 0.85) apply(cos, 0.85) apply(exp10, HPCWEAVE_MATHS_ULPS)                              \
  apply(log1p, HPCWEAVE_MATHS_ULPS) apply(expm1, 0.9) apply(asin, 0.9) apply(sinh, 0.9)            \
  apply(cosh, 0.9) apply(tanh, 0.9) apply(asinh, 0.9) apply(acosh, 0.9) apply(atanh, 0.9)          \
  apply(erf, 0.9) apply(erfc, 0.9) apply(tgamma, 0.9)
#define HPCWEAVE_MATHS_FOLDED_BINARY(apply) apply(hypot, HPCWEAVE_MATHS_ULPS) apply(atan2, 0.9)
// clang-format on

// Calls may be merged, moved and vectorised, unless the program looks at their side effects.
#if !defined(__NO_MATH_ERRNO__) || defined(HPCWEAVE_USES_FP_ENVIRONMENT)
#define HPCWEAVE_MATHS_CONST
#define HPCWEAVE_MATHS_SIMD
#elif defined(__x86_64__) && !defined(__clang__) // Clang learns of the variants from a plug-in.
#define HPCWEAVE_MATHS_CONST __attribute__((__const__))
#define HPCWEAVE_MATHS_SIMD __attribute__((__const__, __simd__("notinbranch")))
#else
#define HPCWEAVE_MATHS_CONST __attribute__((__const__))
#define HPCWEAVE_MATHS_SIMD HPCWEAVE_MATHS_CONST
#endif

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HPCWEAVE_DECLARE_UNARY(name, attributes, kind)                                             \
  attributes kind double hpcweave_##name(kind double) noexcept;                                    \
  attributes kind float hpcweave_##name##f(kind float) noexcept;
#define HPCWEAVE_DECLARE_BINARY(name, attributes, kind)                                            \
  attributes kind double hpcweave_##name(kind double, kind double) noexcept;                       \
  attributes kind float hpcweave_##name##f(kind float, kind float) noexcept;
// NOLINTEND(bugprone-macro-parentheses)
#define HPCWEAVE_VECTORISED(name) HPCWEAVE_DECLARE_UNARY(name, HPCWEAVE_MATHS_SIMD, )
#define HPCWEAVE_UNARY(name) HPCWEAVE_DECLARE_UNARY(name, HPCWEAVE_MATHS_CONST, )
#define HPCWEAVE_BINARY(name) HPCWEAVE_DECLARE_BINARY(name, HPCWEAVE_MATHS_CONST, )
#define HPCWEAVE_COMPLEX(name) HPCWEAVE_DECLARE_UNARY(name, HPCWEAVE_MATHS_CONST, __complex__)

#pragma GCC visibility push(default)
extern "C" {

HPCWEAVE_MATHS_VECTORISED(HPCWEAVE_VECTORISED)
HPCWEAVE_MATHS_UNARY(HPCWEAVE_UNARY)
HPCWEAVE_MATHS_BESSEL(HPCWEAVE_UNARY)
HPCWEAVE_MATHS_BINARY(HPCWEAVE_BINARY)
HPCWEAVE_MATHS_COMPLEX(HPCWEAVE_COMPLEX)
HPCWEAVE_DECLARE_BINARY(pow, HPCWEAVE_MATHS_SIMD, )
HPCWEAVE_DECLARE_BINARY(cpow, HPCWEAVE_MATHS_CONST, __complex__)
HPCWEAVE_BINARY(fmin)
HPCWEAVE_BINARY(fmax)
HPCWEAVE_DECLARE_UNARY(lgamma, , ) // It sets signgam.
HPCWEAVE_MATHS_CONST double hpcweave_jn(int, double) noexcept;
HPCWEAVE_MATHS_CONST double hpcweave_yn(int, double) noexcept;
HPCWEAVE_MATHS_CONST float hpcweave_jnf(int, float) noexcept;
HPCWEAVE_MATHS_CONST float hpcweave_ynf(int, float) noexcept;
void hpcweave_sincos(double, double*, double*) noexcept;
void hpcweave_sincosf(float, float*, float*) noexcept;

/// Null, or finds by its name in C the function that is to run in place of each of ours. It is set
/// before the program starts: in one without the runtime, and to resume a run that began with the C
/// library's functions.
extern void* (*hpcweave_maths_substitute)(const char*);
/// The substitute for both cases.
void* hpcweave_find_in_c_library(const char* name);
/// Where there is a substitute, a call with constant arguments has the value that the compiler
/// gives.
__attribute__((__const__)) double hpcweave_unless_substituted(double, double) noexcept;
}
#pragma GCC visibility pop

#undef HPCWEAVE_DECLARE_UNARY
#undef HPCWEAVE_DECLARE_BINARY
#undef HPCWEAVE_VECTORISED
#undef HPCWEAVE_UNARY
#undef HPCWEAVE_BINARY
#undef HPCWEAVE_COMPLEX
