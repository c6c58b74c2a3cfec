/// The hyperbolic functions and their inverses: a polynomial near zero, and elsewhere the textbook
/// formula in pairs.
#pragma once

#include "exponential.hpp"
#include "logarithm.hpp"
#include "trigonometric.hpp"

namespace hpcweave::maths {

/// From here on, e^-x is lost beside e^x.
inline constexpr double one_sided = 22;

/// e^x / 2, for x >= one_sided or a NaN.
constexpr double half_exp(double x) {
  return is_within(750, x) ? exponential(x).any_value(-1) : extreme_exp(x);
}

constexpr double sinh(double x) {
  if (is_within(0x1p-27, x)) return x;
  if (is_within(0.25, x)) return x + cubic_terms(x, tables::sinh);
  if (!is_within(one_sided, x)) return with_sign_of(x, half_exp(abs(x)));
  const Pair<> power = exponential(abs(x)).pair();
  return with_sign_of(x, 0.5 * rounded(power - Pair<>{1} / power));
}

constexpr double cosh(double x) {
  if (!is_within(one_sided, x)) return half_exp(abs(x));
  const Pair<> power = exponential(abs(x)).pair();
  const double inverse = 1 / power.high;
  const Pair<> sum = ordered_sum(power.high, inverse);
  return 0.5 * (sum.high + (sum.low + power.low * (1 - inverse * inverse)));
}

constexpr double tanh(double x) {
  if (is_within(0x1p-27, x)) return x;
  if (is_within(0.125, x)) return x + cubic_terms(x, tables::tanh);
  if (!is_within(one_sided, x)) return is_nan(x) ? x + x : with_sign_of(x, 1);
  const Pair<> power = exponential(2 * abs(x)).pair();
  const Pair<> sum = ordered_sum(power.high, 1.0);
  const Pair<> shortfall = Pair<>{2} / Pair<>{sum.high, sum.low + power.low};
  const Pair<> difference = ordered_sum(1.0, -shortfall.high);
  return with_sign_of(x, difference.high + (difference.low - shortfall.low));
}

/// log(x + sqrt(x^2 + offset)), where x and the root are positive, and `offset` is 1 or -1.
HPCWEAVE_INLINE double area(double x, double offset) {
  if (x > 0x1p28) return rounded(logarithm(x).pair() + tables::ln2);
  if (x > 28) return log(x + sqrt(x * x + offset));
  const Pair<> under_root = offset > 0 ? square(x) + Pair<>{1} : Pair<>{x - 1} * exact_sum(x, 1);
  return rounded(log_pair(normalised(Pair<>{x} + square_root(under_root))));
}

constexpr double asinh(double x) {
  if (is_within(0x1p-27, x)) return x;
  if (is_within(0.125, x)) return x + cubic_terms(x, tables::asinh);
  return is_finite(x) ? with_sign_of(x, area(abs(x), 1)) : x + x;
}

constexpr double acosh(double x) {
  if (is_nan(x) || x < 1) return undefined_at(x);
  if (x == 1) return 0;
  return is_finite(x) ? area(x, -1) : x;
}

constexpr double atanh(double x) {
  if (is_within(0x1p-27, x)) return x;
  if (is_within(0.125, x)) return x + cubic_terms(x, tables::atanh);
  if (!is_within(1, x)) return abs(x) == 1 ? pole(x) : undefined_at(x);
  const Pair<> ratio = ordered_sum(1.0, abs(x)) / ordered_sum(1.0, -abs(x));
  return with_sign_of(x, 0.5 * rounded(log_pair(normalised(ratio))));
}

} // namespace hpcweave::maths
