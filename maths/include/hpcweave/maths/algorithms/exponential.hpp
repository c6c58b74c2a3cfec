/// Exponentials. The argument is a number of steps of ln 2 / 128, whose power is in a table, and a
/// remainder, whose power is a short polynomial.
///
/// Here and elsewhere, `try_NAME` serves every width. It fails if any lane needs special care.
#pragma once

#include "range.hpp"
#include "tables.hpp"

namespace hpcweave::maths {

/// A whole number, and the same in the low bits of a word.
template <class Real> struct Steps {
  Real count;
  Bits<Real> bits;

  HPCWEAVE_INLINE explicit Steps(Real about)
      : count((about + 0x1.8p52) - 0x1.8p52), bits(bits_of(about + 0x1.8p52)) {}

  HPCWEAVE_INLINE Real remainder(Real x, Pair<> step) const {
    return (x - count * step.high) - count * step.low;
  }
  /// x 2^(count / 128, rounded down), which must be a normal number.
  HPCWEAVE_INLINE Real scale(Real x) const { return from_bits(bits_of(x) + (bits >> 7 << 52)); }
};

inline constexpr double exp_steps_per_unit = 128 * tables::log2_e.high;
/// Up to here, e^x and e^-x are normal numbers.
inline constexpr double exp_limit = 708;

/// 2^(steps / 128) e^remainder, as a mantissa near [1, 2] and a power of two.
template <class Real> struct Exponential {
  Steps<Real> steps;
  Pair<Real> mantissa{};

  HPCWEAVE_INLINE Exponential(Steps<Real> steps, Real remainder) : steps(steps) {
    const Pair<Real> power = look_up(tables::powers_of_two, steps.bits & 127);
    const Real excess =
        (power.low + remainder) + remainder * remainder * polynomial(remainder, tables::exp);
    mantissa = {power.high, power.high * excess};
  }

  /// It must be a normal number.
  HPCWEAVE_INLINE Real value() const { return steps.scale(rounded(mantissa)); }
  constexpr int exponent() const { return std::int32_t(steps.bits) >> 7; }
  /// The value times 2^shift, which may overflow or underflow.
  constexpr double any_value(int shift = 0) const {
    return times_power_of_two(rounded(mantissa), exponent() + shift);
  }
  constexpr Pair<> pair() const { return scaled(normalised(mantissa), power_of_two(exponent())); }
};

/// For |x| < 2000.
template <class Real> HPCWEAVE_INLINE Exponential<Real> exponential(Real x) {
  const Steps steps(x * exp_steps_per_unit);
  return {steps, steps.remainder(x, tables::exp_step)};
}
template <class Real> HPCWEAVE_INLINE Exponential<Real> exponential(Pair<Real> x) {
  const Steps steps(x.high * exp_steps_per_unit);
  return {steps, steps.remainder(x.high, tables::exp_step) + x.low};
}

/// In any base, for an argument that is not finite or is far out of range.
constexpr double extreme_exp(double x) {
  if (is_nan(x)) return x + x;
  if (is_infinite(x)) return x > 0 ? x : 0;
  return x > 0 ? overflow(1) : underflow(1);
}

/// sign e^x, for a finite x.
constexpr double signed_exp(double sign, Pair<> x) {
  if (!is_within(750, x.high)) return x.high > 0 ? overflow(sign) : underflow(sign);
  return sign * exponential(x).any_value();
}

template <class Real> HPCWEAVE_INLINE bool try_exp(Real& result, Real x) {
  if (any(is_not_within(exp_limit, x))) [[unlikely]]
    return false;
  result = exponential(x).value();
  return true;
}

constexpr double exp(double x) {
  if (double result{}; try_exp(result, x)) return result;
  return is_within(746, x) ? exponential(x).any_value() : extreme_exp(x);
}

constexpr double exp2(double x) {
  if (!is_within(1100, x)) return extreme_exp(x);
  const Steps steps(x * 128);
  const Exponential power(steps, (x - steps.count * 0x1p-7) * tables::rounded_ln2);
  return is_within(1020, x) ? power.value() : power.any_value();
}

constexpr double exp10(double x) {
  if (!is_within(330, x)) return extreme_exp(x);
  const Steps steps(x * tables::exp10_steps_per_unit);
  const Exponential power(steps, steps.remainder(x, tables::exp10_step) * tables::ln10);
  return is_within(307, x) ? power.value() : power.any_value();
}

constexpr double expm1(double x) {
  if (is_within(0x1p-54, x)) return x;
  if (is_within(0.125, x)) return x + x * x * polynomial(x, tables::expm1);
  if (is_within(50, x)) return rounded(exponential(x).pair() - Pair<>{1});
  return has_sign(x) && !is_nan(x) ? -1 : exp(x);
}

} // namespace hpcweave::maths
