/// Results at the ends of the range of numbers, with the flags and the `errno` that C asks for.
#pragma once

#include "lanes.hpp"

namespace hpcweave::maths {

constexpr bool is_nan(double x) { return __builtin_isnan(x); }
constexpr bool is_infinite(double x) { return abs(x) == infinity; }
/// False for a NaN, and raises no flag.
constexpr bool is_within(double limit, double x) { return !any(is_not_within(limit, x)); }
constexpr bool is_finite(double x) { return is_within(infinity, x); }
constexpr bool has_sign(double x) { return any(bits_of(x)); }
constexpr double with_sign_of(double sign, double x) { return __builtin_copysign(x, sign); }

enum class Fault { domain, range };

/// Sets errno. It is not constexpr, so a call that fails is no constant expression.
void report(Fault);

/// Arithmetic on the result is left to run time, where it raises flags.
inline double opaque(double x) {
#ifdef HPCWEAVE_MATHS_FOR_DEVICE
  return x;
#else
  const volatile double hidden = x;
  return hidden;
#endif
}

[[gnu::cold]] inline double domain_error() {
  report(Fault::domain);
  return abs(opaque(0) * infinity);
}
[[gnu::cold]] inline double pole(double sign) {
  report(Fault::range);
  return sign / opaque(0);
}
[[gnu::cold]] inline double overflow(double sign) {
  report(Fault::range);
  return opaque(with_sign_of(sign, 0x1p1000)) * 0x1p1000;
}
inline double underflow(double sign) {
  report(Fault::range);
  return opaque(with_sign_of(sign, 0x1p-1000)) * 0x1p-1000;
}

/// 2^exponent, which must be a normal number.
constexpr double power_of_two(int exponent) {
  return from_bits(std::uint64_t(exponent + 1023) << 52);
}

/// x 2^exponent, which may overflow or underflow. `x` is not zero, and |exponent| < 3000.
constexpr double times_power_of_two(double x, int exponent) {
  const int third = exponent / 3;
  const double y =
      x * power_of_two(third) * power_of_two(third) * power_of_two(exponent - 2 * third);
  if (y == 0 || is_infinite(y)) report(Fault::range);
  return y;
}

/// The bits that a positive number would have if exponents had no lower limit.
constexpr std::uint64_t unbounded_bits_of(double x) {
  return x < 0x1p-1022 ? bits_of(x * 0x1p52) - (std::uint64_t{52} << 52) : bits_of(x);
}

/// Even, and such that numbers around x 2^-exponent can be squared.
constexpr int rescaling_exponent(double x) { return x > 0x1p400 ? 700 : x < 0x1p-400 ? -700 : 0; }

constexpr float narrowed(float x) { return x; }
constexpr float narrowed(double x) {
  const float y = float(x);
  if (!is_within(0x1.ffffffp127, x) && is_finite(x)) report(Fault::range);
  return y;
}

} // namespace hpcweave::maths
