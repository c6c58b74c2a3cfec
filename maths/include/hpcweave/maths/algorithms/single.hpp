/// The functions of floats. They compute in doubles, and the caller rounds the result. The
/// commonest have short forms that are good to 33 bits; the others are the functions of doubles.
#pragma once

#include "arcs.hpp"
#include "bessel.hpp"
#include "hyperbolic.hpp"

namespace hpcweave::maths::single {

using namespace maths;

/// For -708 < x < 88, where the result is a normal double that does not overflow as a float.
template <class Real> HPCWEAVE_INLINE bool try_exp(Real& result, Real x) {
  if (any(is_not_within(398, x + 310))) [[unlikely]]
    return false;
  constexpr double step = tables::rounded_ln2 / 128;
  constexpr double series[] = {1, 1, 1. / 2, 1. / 6};
  const Steps steps(x * exp_steps_per_unit);
  const Real power = steps.scale(look_up(tables::powers_of_two, steps.bits & 127).high);
  result = power * polynomial(x - steps.count * step, series);
  return true;
}

template <class Real> HPCWEAVE_INLINE bool try_log(Real& result, Real x) {
  if (any(is_not_positive_normal(x))) [[unlikely]]
    return false;
  constexpr double series[] = {-1. / 2, 1. / 3, -1. / 4, 1. / 5};
  const Factors<Real> factors(bits_of(x));
  const auto [inverse, log_of_cell] = look_up(tables::single_logs, factors.cell);
  const Real r = factors.mantissa * inverse - 1;
  result =
      (factors.exponent * tables::rounded_ln2 + log_of_cell + r) + r * r * polynomial(r, series);
  return true;
}

template <class Real> HPCWEAVE_INLINE bool try_pow(Real& result, Real x, Real y) {
  Real log_x{};
  return !is_unusual_power(x, y) && single::try_log(log_x, x) && single::try_exp(result, y * log_x);
}

template <class Real> HPCWEAVE_INLINE Real sine_of_acute(Real x) {
  return x + cubic_terms(x, tables::single_sin);
}

/// sin(x - quarters pi / 2), for 0 <= x < moderate_angle and 0 or 1 quarter. It takes off half
/// turns, so that one polynomial serves every lane.
template <class Real> HPCWEAVE_INLINE Real lagging_sine(Real x, int quarters) {
  constexpr double first = 2 * tables::quarter_turn[0];
  constexpr double second = 2 * (tables::quarter_turn[1] + tables::quarter_turn[2]);
  constexpr double halves_per_unit = tables::two_over_pi / 2;
  const Floor halves(x * halves_per_unit, quarters ? 0 : 0.5);
  const Real count = quarters ? halves.value + 0.5 : halves.value;
  const Real r = (x - count * first) - count * second;
  return negate_if(halves.bits << 63, sine_of_acute(r));
}

template <class Real> HPCWEAVE_INLINE bool try_sin(Real& result, Real x) {
  if (!any(is_not_within(1.5, x))) // Here the reduction changes nothing.
    result = negate_if(bits_of(x), sine_of_acute(abs(x)));
  else if (!any(is_not_within(moderate_angle, x))) [[likely]]
    result = negate_if(bits_of(x), lagging_sine(abs(x), 0));
  else
    return false;
  return true;
}

template <class Real> HPCWEAVE_INLINE bool try_cos(Real& result, Real x) {
  if (any(is_not_within(moderate_angle, x))) [[unlikely]]
    return false;
  result = -lagging_sine(abs(x), 1);
  return true;
}

/// Out of line, so that the usual case need not save registers.
template <auto function, class... Doubles>
[[gnu::noinline]] constexpr float by_doubles(Doubles... x) {
  return narrowed(function(x...));
}

constexpr float exp(double x) {
  double y{};
  return single::try_exp(y, x) ? float(y) : by_doubles<maths::exp>(x);
}

constexpr float exp2(double x) {
  double y{};
  // Whole powers are exact in every rounding mode.
  return is_within(126, x) && !is_whole(x) && single::try_exp(y, x * tables::rounded_ln2)
             ? float(y)
             : by_doubles<maths::exp2>(x);
}

constexpr float exp10(double x) {
  double y{};
  return single::try_exp(y, x * tables::ln10) ? float(y) : by_doubles<maths::exp10>(x);
}

constexpr float log(double x) {
  double y{};
  return single::try_log(y, x) ? float(y) : by_doubles<extreme_log>(x);
}

constexpr float pow(double x, double y) {
  double result{};
  return single::try_pow(result, x, y) ? float(result) : by_doubles<unusual_pow>(x, y);
}

constexpr float sin(double x) {
  double y{};
  return single::try_sin(y, x) ? float(y) : by_doubles<maths::sin>(x);
}

constexpr float cos(double x) {
  double y{};
  return single::try_cos(y, x) ? float(y) : by_doubles<maths::cos>(x);
}

constexpr float tan(double x) {
  double sine{}, cosine{};
  return single::try_sin(sine, x) && single::try_cos(cosine, x) ? float(sine / cosine)
                                                                : by_doubles<maths::tan>(x);
}

constexpr float atan(double x) {
  if (!is_finite(x)) return by_doubles<maths::atan>(x);
  const double a = abs(x), angle = rounded(small_atan({a > 1 ? 1 / a : a}));
  return float(with_sign_of(x, a > 1 ? tables::half_pi.high - angle : angle));
}

constexpr float atan2(double y, double x) {
  if (!is_finite(x) || !is_finite(y) || x == 0) return by_doubles<maths::atan2>(y, x);
  const double a = abs(x), b = abs(y), small = rounded(small_atan({a < b ? a / b : b / a}));
  const double angle = a < b ? tables::half_pi.high - small : small;
  return float(with_sign_of(y, x < 0 ? pi.high - angle : angle));
}

constexpr float asinh(double x) {
  if (is_within(0.125, x) || !is_finite(x)) return by_doubles<maths::asinh>(x);
  return float(with_sign_of(x, maths::log(abs(x) + sqrt(x * x + 1))));
}

constexpr float acosh(double x) {
  if (!is_finite(x) || x <= 1) return by_doubles<maths::acosh>(x);
  return single::log(x + sqrt(x * x - 1));
}

constexpr double log2(double x) {
  double y{};
  return bits_of(x) << 12 != 0 && single::try_log(y, x) ? y * tables::log2_e.high : maths::log2(x);
}

constexpr double log10(double x) {
  double y{};
  return single::try_log(y, x) ? y * tables::log10_e.high : extreme_log(x);
}

constexpr double hypot(double x, double y) {
  return is_finite(x) && is_finite(y) ? sqrt(x * x + y * y) : maths::hypot(x, y);
}

} // namespace hpcweave::maths::single
