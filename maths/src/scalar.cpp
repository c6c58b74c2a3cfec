// Defines the functions of one value at a time. With HPCWEAVE_MATHS_FOR_DEVICE this needs nothing
// of the C library, and can be linked into a kernel as bitcode.

// Without this, g++ would make vector variants of its own from the definitions.
#define HPCWEAVE_USES_FP_ENVIRONMENT

#include "complex.hpp"

#include <hpcweave/maths/algorithms/single.hpp>
#include <hpcweave/maths/exact.hpp>
#include <hpcweave/maths/functions.hpp>

#include <cerrno>

extern "C" [[gnu::visibility("default")]] int signgam;

namespace hpcweave::maths {

void report([[maybe_unused]] Fault fault) {
#ifndef HPCWEAVE_MATHS_FOR_DEVICE
  errno = fault == Fault::domain ? EDOM : ERANGE;
#endif
}

namespace {

using ComplexDouble = __complex__ double;
using ComplexFloat = __complex__ float;

template <class Real> float to_float(Real x) { return narrowed(x); }
ComplexFloat to_float(Complex z) { return ComplexFloat{narrowed(z.x), narrowed(z.y)}; }
double to_double(double x) { return x; }
ComplexDouble to_double(Complex z) { return ComplexDouble{z.x, z.y}; }

double widened(double x) { return x; }
double widened(float x) { return x; }
Complex widened(ComplexDouble z) { return {__real__ z, __imag__ z}; }
Complex widened(ComplexFloat z) { return {__real__ z, __imag__ z}; }

double lgamma_with_signgam(double x) {
#ifndef HPCWEAVE_MATHS_FOR_DEVICE
  signgam = sign_of_gamma(x);
#endif
  return lgamma(x);
}

#ifndef HPCWEAVE_MATHS_FOR_DEVICE
template <auto ours, class... Arguments>
[[gnu::cold, gnu::noinline]] auto call_substitute(const char* name, Arguments... arguments) {
  static const auto substitute = reinterpret_cast<decltype(ours)>(hpcweave_maths_substitute(name));
  return substitute(arguments...);
}
#endif

} // namespace
} // namespace hpcweave::maths

using namespace hpcweave::maths;

#ifdef HPCWEAVE_MATHS_FOR_DEVICE
#define SUBSTITUTE(...)
#define EXPORT_TO_C(name)
#else
void* (*hpcweave_maths_substitute)(const char*) = nullptr;

#define SUBSTITUTE(name, ...)                                                                      \
  if (hpcweave_maths_substitute) return call_substitute<hpcweave_##name>(#name, __VA_ARGS__)
// Code that was compiled without our <cmath> gets these from the link.
#define EXPORT_TO_C(name)                                                                          \
  extern "C" [[gnu::weak, gnu::alias("hpcweave_" #name), gnu::visibility("default")]]              \
  decltype(hpcweave_##name) c_##name asm(#name);
#endif

// All are weak, since a program may define its own.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_UNARY(Type, name, convert, function)                                                \
  [[gnu::weak]] Type hpcweave_##name(Type x) noexcept {                                            \
    SUBSTITUTE(name, x);                                                                           \
    return convert(function(widened(x)));                                                          \
  }                                                                                                \
  EXPORT_TO_C(name)
#define DEFINE_BINARY(Type, name, convert, function)                                               \
  [[gnu::weak]] Type hpcweave_##name(Type x, Type y) noexcept {                                    \
    SUBSTITUTE(name, x, y);                                                                        \
    return convert(function(widened(x), widened(y)));                                              \
  }                                                                                                \
  EXPORT_TO_C(name)
#define DEFINE_OF_ORDER(Type, name, convert, function)                                             \
  [[gnu::weak]] Type hpcweave_##name(int n, Type x) noexcept {                                     \
    SUBSTITUTE(name, n, x);                                                                        \
    return convert(function(n, widened(x)));                                                       \
  }                                                                                                \
  EXPORT_TO_C(name)
#define DEFINE_SINCOS(Type, f)                                                                     \
  [[gnu::weak]] void hpcweave_sincos##f(Type x, Type* sine, Type* cosine) noexcept {               \
    *sine = hpcweave_sin##f(x);                                                                    \
    *cosine = hpcweave_cos##f(x);                                                                  \
  }                                                                                                \
  EXPORT_TO_C(sincos##f)
// NOLINTEND(bugprone-macro-parentheses)

#define DEFINE_TWINS(define, Double, Float, name)                                                  \
  define(Double, name, to_double, hpcweave::maths::name)                                           \
      define(Float, name##f, to_float, single::name)
#define UNARY(name) DEFINE_TWINS(DEFINE_UNARY, double, float, name)
#define BINARY(name) DEFINE_TWINS(DEFINE_BINARY, double, float, name)
#define COMPLEX(name) DEFINE_TWINS(DEFINE_UNARY, ComplexDouble, ComplexFloat, name)

HPCWEAVE_MATHS_VECTORISED(UNARY)
HPCWEAVE_MATHS_UNARY(UNARY)
HPCWEAVE_MATHS_BESSEL(UNARY)
HPCWEAVE_MATHS_BINARY(BINARY)
HPCWEAVE_MATHS_COMPLEX(COMPLEX)
BINARY(pow)
DEFINE_TWINS(DEFINE_OF_ORDER, double, float, jn)
DEFINE_TWINS(DEFINE_OF_ORDER, double, float, yn)
DEFINE_TWINS(DEFINE_BINARY, ComplexDouble, ComplexFloat, cpow)
DEFINE_SINCOS(double, )
DEFINE_SINCOS(float, f)
DEFINE_UNARY(double, lgamma, to_double, lgamma_with_signgam)
DEFINE_UNARY(float, lgammaf, to_float, lgamma_with_signgam)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_EXTREME(Real, name, function)                                                       \
  [[gnu::weak]] Real hpcweave_##name(Real x, Real y) noexcept { return exact::function(x, y); }
// NOLINTEND(bugprone-macro-parentheses)
DEFINE_EXTREME(double, fmin, fmin)
DEFINE_EXTREME(float, fminf, fmin)
DEFINE_EXTREME(double, fmax, fmax)
DEFINE_EXTREME(float, fmaxf, fmax)

// The addresses of pow and powf under Clang. See calls.hpp.
#pragma GCC visibility push(default)
extern "C" double hpcweave_outlined_pow(double x, double y) { return hpcweave_pow(x, y); }
extern "C" float hpcweave_outlined_powf(float x, float y) { return hpcweave_powf(x, y); }
#pragma GCC visibility pop

#ifndef HPCWEAVE_MATHS_FOR_DEVICE
double hpcweave_unless_substituted(double ours, double compilers) noexcept {
  return hpcweave_maths_substitute ? compilers : ours;
}

// For code that was compiled without our <cmath>.
#define FOR_C extern "C" [[gnu::weak, gnu::visibility("default")]]
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_COMPOSITES(Real, f)                                                                 \
  FOR_C Real cabs##f(__complex__ Real z) { return hpcweave_hypot##f(__real__ z, __imag__ z); }     \
  FOR_C Real carg##f(__complex__ Real z) { return hpcweave_atan2##f(__imag__ z, __real__ z); }     \
  FOR_C Real lgamma##f##_r(Real x, int* sign) {                                                    \
    *sign = sign_of_gamma(x);                                                                      \
    using Function = Real (*)(Real, int*);                                                         \
    if (hpcweave_maths_substitute)                                                                 \
      return reinterpret_cast<Function>(hpcweave_maths_substitute("lgamma" #f "_r"))(x, sign);     \
    return Real(hpcweave::maths::lgamma(x));                                                       \
  }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_COMPOSITES(double, )
DEFINE_COMPOSITES(float, f)
#endif
