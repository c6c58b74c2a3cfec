/// The functions of complex numbers, with the branch cuts and special values of C's Annex G. The
/// formulas are Kahan's ("Branch cuts for complex elementary functions", 1987).
#pragma once

#include <hpcweave/maths/algorithms/arcs.hpp>
#include <hpcweave/maths/algorithms/hyperbolic.hpp>

#include <initializer_list>

namespace hpcweave::maths {

struct Complex {
  double x, y;
};

inline Complex swapped(Complex z) { return {z.y, z.x}; }
inline bool is_within(double limit, Complex z) {
  return is_within(limit, z.x) && is_within(limit, z.y);
}
inline double larger_part(Complex z) { return abs(z.x) > abs(z.y) ? abs(z.x) : abs(z.y); }

/// factor e^x 2^shift, which overflows only if the product does. 0 < |factor| <= 1.
inline double times_exp(double factor, double x, int shift = 0) {
  if (is_within(700, x)) return factor * (exp(x) * power_of_two(shift));
  if (!is_within(1500, x)) return with_sign_of(factor, extreme_exp(x));
  const Exponential power = exponential(x);
  return times_power_of_two(factor * 0x1p100 * rounded(power.mantissa),
                            power.exponent() + shift - 100);
}

inline Complex cexp(Complex z) {
  const auto [x, y] = z;
  if (y == 0) return {exp(x), y};
  if (is_finite(y)) return {times_exp(cos(y), x), times_exp(sin(y), x)};
  if (x == -infinity) return {0, with_sign_of(y, 0)};
  return {x == infinity ? x : y - y, y - y};
}

/// x^2 + y^2 - 1 without cancellation, for a z near the unit circle.
inline double norm_less_one(Complex z) {
  const double x_head = head(z.x), x_rest = z.x - x_head, y_head = head(z.y), y_rest = z.y - y_head;
  Pair<> sum{-1};
  for (const double term : {x_head * x_head, y_head * y_head, 2 * x_head * x_rest,
                            2 * y_head * y_rest, x_rest * x_rest, y_rest * y_rest})
    sum = sum + Pair<>{term};
  return rounded(sum);
}

inline double log_of_modulus(Complex z) {
  if (!is_within(infinity, z) || larger_part(z) == 0) return log(hypot(z.x, z.y));
  const double larger = larger_part(z);
  if (larger >= 0.5 && larger < 2) return 0.5 * log1p(norm_less_one(z));
  const int exponent = rescaling_exponent(larger);
  const double factor = power_of_two(-exponent);
  return rounded(logarithm(hypot(z.x * factor, z.y * factor)).pair() +
                 Pair<>{exponent * tables::ln2.high, exponent * tables::ln2.low});
}

inline Complex clog(Complex z) { return {log_of_modulus(z), atan2(z.y, z.x)}; }

inline Complex cpow(Complex z, Complex w) {
  const auto [x, y] = clog(z);
  // A real exponent must not turn the logarithm of zero into a NaN.
  if (w.y == 0) return w.x == 0 ? Complex{1, 0} : cexp({w.x * x, w.x * y});
  return cexp({w.x * x - w.y * y, w.x * y + w.y * x});
}

inline Complex csqrt(Complex z) {
  const auto [x, y] = z;
  if (is_infinite(y)) return {infinity, y};
  if (x == infinity) return {x, y * 0};
  if (x == -infinity) return {abs(y * 0), with_sign_of(y, x)};
  if (is_nan(x) || is_nan(y)) return {x + y, x + y};
  if (x == 0 && y == 0) return {0, y};
  const int exponent = rescaling_exponent(larger_part(z));
  const double factor = power_of_two(-exponent);
  const double larger =
      sqrt(0.5 * (abs(x) * factor + hypot(x * factor, y * factor))) * power_of_two(exponent / 2);
  const double smaller = abs(y) / (2 * larger);
  return x >= 0 ? Complex{larger, with_sign_of(y, smaller)}
                : Complex{smaller, with_sign_of(y, larger)};
}

inline double times_cosh(double factor, double x) {
  return is_within(one_sided, x) ? factor * cosh(x) : times_exp(factor, abs(x), -1);
}
inline double times_sinh(double factor, double x) {
  return is_within(one_sided, x) ? factor * sinh(x)
                                 : times_exp(negate_if(bits_of(x), factor), abs(x), -1);
}

inline Complex csinh(Complex z) {
  const auto [x, y] = z;
  if (y == 0) return {sinh(x), y};
  if (is_finite(y)) return {times_sinh(cos(y), x), times_cosh(sin(y), x)};
  return {x == 0 || is_infinite(x) ? x : y - y, y - y};
}

inline Complex ccosh(Complex z) {
  const auto [x, y] = z;
  if (y == 0) return {cosh(x), negate_if(bits_of(x), y)};
  if (is_finite(y)) return {times_cosh(cos(y), x), times_sinh(sin(y), x)};
  return {is_infinite(x) ? infinity : y - y, x == 0 ? x : y - y};
}

inline Complex ctanh(Complex z) {
  const auto [x, y] = z;
  if (y == 0) return {tanh(x), y};
  if (is_nan(x)) return {x + x, x + x};
  if (!is_finite(y))
    return is_infinite(x) ? Complex{with_sign_of(x, 1), with_sign_of(y, 0)}
                          : Complex{x == 0 ? x : y - y, y - y};
  const double cosine = cos(y), product = sin(y) * cosine;
  if (!is_within(one_sided, x))
    return {with_sign_of(x, 1), times_exp(product, is_within(750, x) ? -2 * abs(x) : -infinity, 2)};
  const double hyperbolic = sinh(x), divisor = hyperbolic * hyperbolic + cosine * cosine;
  return {hyperbolic * cosh(x) / divisor, product / divisor};
}

inline Complex csin(Complex z) { return swapped(csinh(swapped(z))); }
inline Complex ccos(Complex z) { return ccosh({-z.y, z.x}); }
inline Complex ctan(Complex z) { return swapped(ctanh(swapped(z))); }

/// From here on, 1 is lost beside z^2.
inline constexpr double far_from_one = 0x1p30;

/// The imaginary part of asin z, and minus that of acos z, for a z that is far from 1 or a NaN.
inline double far_area(Complex z) {
  return with_sign_of(z.y, log_of_modulus(z) + tables::rounded_ln2);
}

inline Complex casin(Complex z) {
  const auto [x, y] = z;
  if (!is_within(far_from_one, z)) return {x == 0 ? x : atan2(x, abs(y)), far_area(z)};
  const Complex a = csqrt({1 - x, -y}), b = csqrt({1 + x, y});
  return {atan2(x, a.x * b.x - a.y * b.y), asinh(a.x * b.y - a.y * b.x)};
}

inline Complex cacos(Complex z) {
  const auto [x, y] = z;
  if (!is_within(far_from_one, z))
    return {x == 0 ? tables::half_pi.high : atan2(abs(y), x), -far_area(z)};
  const Complex a = csqrt({1 - x, -y}), b = csqrt({1 + x, y});
  return {2 * atan2(a.x, b.x), asinh(a.y * b.x - a.x * b.y)};
}

inline Complex catanh(Complex z) {
  const auto [x, y] = z;
  const double right_angle = is_nan(y) ? y + y : with_sign_of(y, tables::half_pi.high);
  if (is_infinite(x) || is_infinite(y)) return {with_sign_of(x, 0), right_angle};
  if (is_nan(x) || is_nan(y)) return {x == 0 ? x : x + y, x + y};
  if (!is_within(far_from_one, z)) {
    const double half_modulus = hypot(0.5 * x, 0.5 * y);
    return {0.25 * (x / half_modulus) / half_modulus,
            right_angle - 0.25 * (y / half_modulus) / half_modulus};
  }
  const double a = abs(x);
  const double real = a == 1 && is_within(0x1p-30, y)
                          ? 0.5 * (tables::rounded_ln2 - log(abs(y)))
                          : 0.25 * log1p(4 * a / ((1 - a) * (1 - a) + y * y));
  // The subtraction from zero keeps the angle at 1 from being a half turn.
  return {with_sign_of(x, real), 0.5 * atan2(2 * y, 0 - norm_less_one(z))};
}

inline Complex casinh(Complex z) { return swapped(casin(swapped(z))); }
inline Complex catan(Complex z) { return swapped(catanh(swapped(z))); }
inline Complex cacosh(Complex z) {
  const Complex angle = cacos(z);
  return {abs(angle.y), with_sign_of(z.y, angle.x)};
}

} // namespace hpcweave::maths
