/// The inverse trigonometric functions.
#pragma once

#include "power.hpp"
#include "trigonometric.hpp"

namespace hpcweave::maths {

inline constexpr Pair<> pi = {2 * tables::half_pi.high, 2 * tables::half_pi.low};

/// atan x = atan a + atan((x - a) / (1 + x a)), with atan a from a table. `x` is normalised, from
/// 0 to 1.
HPCWEAVE_INLINE Pair<> small_atan(Pair<> x) {
  if (x.high < 0.125) return {x.high, x.low + cubic_terms(x.high, tables::atan)};
  const int row = (int(x.high * 128) + 1) / 2;
  const double a = row * 0x1p-6, t = ((x.high - a) + x.low) / (1 + x.high * a);
  const Pair<> known = tables::arctangents[row - 8];
  return {known.high, t + (known.low + cubic_terms(t, tables::atan))};
}

constexpr double atan(double x) {
  if (is_within(0x1p-27, x)) return x;
  if (is_within(1, x)) return with_sign_of(x, rounded(small_atan({abs(x)})));
  if (!is_within(0x1p60, x)) return is_nan(x) ? x + x : with_sign_of(x, tables::half_pi.high);
  const Pair<> inverse = abs(x) > 2 ? Pair<>{1 / abs(x)} : normalised(Pair<>{1} / Pair<>{abs(x)});
  return with_sign_of(x, rounded(tables::half_pi - small_atan(inverse)));
}

/// atan(small / large), for 0 <= small <= large.
HPCWEAVE_INLINE Pair<> atan_of_ratio(double small, double large) {
  if (small == infinity) return scaled(tables::half_pi, 0.5);
  if (small == 0) return {0};
  if (large == infinity || is_negligible(small, large)) return {small / large};
  const double factor = power_of_two(-rescaling_exponent(large));
  return small_atan(normalised(Pair<>{small * factor} / Pair<>{large * factor}));
}

constexpr double atan2(double y, double x) {
  if (is_nan(x) || is_nan(y)) return x + y;
  const double a = abs(x), b = abs(y);
  Pair<> angle = atan_of_ratio(a < b ? a : b, a > b ? a : b);
  if (b > a)
    angle = tables::half_pi + (has_sign(x) ? angle : -angle);
  else if (has_sign(x))
    angle = pi - angle;
  return with_sign_of(y, rounded(angle));
}

/// For |x| <= 1/2.
HPCWEAVE_INLINE Pair<> small_asin(double x) { return {x, cubic_terms(x, tables::asin)}; }

/// acos x = 2 asin(sqrt((1 - x) / 2)), for 1/2 <= x <= 1.
HPCWEAVE_INLINE Pair<> small_acos(double x) {
  if (x == 1) return {0};
  const double z = 0.5 - 0.5 * x;
  const Pair<> root = square_root({z});
  return scaled({root.high, root.low + sqrt(z) * z * polynomial(z, tables::asin)}, 2);
}

constexpr double asin(double x) {
  if (is_within(0x1p-27, x)) return x;
  if (is_within(0.5, x)) return rounded(small_asin(x));
  if (is_nan(x) || abs(x) > 1) return undefined_at(x);
  return with_sign_of(x, rounded(tables::half_pi - small_acos(abs(x))));
}

constexpr double acos(double x) {
  if (is_within(0.5, x)) return rounded(tables::half_pi - small_asin(x));
  if (is_nan(x) || abs(x) > 1) return undefined_at(x);
  const Pair<> angle = small_acos(abs(x));
  return rounded(x > 0 ? angle : pi - angle);
}

} // namespace hpcweave::maths
