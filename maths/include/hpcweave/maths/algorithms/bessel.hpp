/// The Bessel functions of POSIX. Their error is small beside the height of the wave, but not
/// beside a value that is near one of its zeros.
#pragma once

#include "special.hpp"

namespace hpcweave::maths {

/// From here on, the functions are a sine and a cosine with slowly changing factors.
inline constexpr double bessel_wave = 8;

/// J or Y, as `is_y` says, of order 0 or 1, for x >= bessel_wave. This is Hankel's form.
constexpr double far_bessel(bool is_y, int order, double x) {
  if (x == infinity) return 0;
  const double inverse = x < 0x1p100 ? 1 / x : 0, z = inverse * inverse;
  const double p = 1 + z * polynomial(z, tables::hankel_p[order]);
  const double q = inverse * polynomial(z, tables::hankel_q[order]);
  // The cosine and sine of x - pi / 4 - quarters pi / 2, times the root of 2.
  const double sum = sin(x) + cos(x), difference = sin(x) - cos(x);
  const double cosines[] = {sum, difference, -sum}, sines[] = {difference, -sum, -difference};
  const int quarters = order + is_y;
  return (p * cosines[quarters] - q * sines[quarters]) * 0.5 * tables::erf_slope.high / sqrt(x);
}

/// From a table of one piece to a unit, for 0 <= x < bessel_wave.
constexpr Pair<> near_bessel(const tables::Piece* pieces, double x) {
  const tables::Piece& piece = pieces[int(x)];
  return evaluate(piece, x - piece.centre);
}

constexpr double j0(double x) {
  if (is_nan(x)) return x + x;
  if (is_within(0x1p-27, x)) return 1;
  return abs(x) < bessel_wave ? near_bessel(tables::j0, abs(x)).high : far_bessel(false, 0, abs(x));
}

constexpr double j1(double x) {
  if (is_nan(x) || is_within(0x1p-27, x)) return 0.5 * x;
  if (abs(x) < bessel_wave) return rounded(Pair<>{x} * near_bessel(tables::j1_over_x, abs(x)));
  return negate_if(bits_of(x), far_bessel(false, 1, abs(x)));
}

/// Y of any order, for an argument that is not positive and finite.
constexpr double extreme_y(double x) { return x == infinity ? 0 : extreme_log(x); }

constexpr double y0(double x) {
  if (!is_positive_finite(x)) return extreme_y(x);
  if (x >= bessel_wave) return far_bessel(true, 0, x);
  const Pair<> singular = precise_log(x) * near_bessel(tables::j0, x);
  return rounded(singular / tables::half_pi + near_bessel(tables::y0_regular, x));
}

constexpr double y1(double x) {
  if (!is_positive_finite(x)) return extreme_y(x);
  if (x >= bessel_wave) return far_bessel(true, 1, x);
  if (x < 0x1p-60) return times_power_of_two(-tables::two_over_pi / (x * 0x1p60), 60);
  const Pair<> singular =
      precise_log(x) * (Pair<>{x} * near_bessel(tables::j1_over_x, x)) - Pair<>{1} / Pair<>{x};
  return rounded(singular / tables::half_pi + near_bessel(tables::y1_regular, x));
}

/// Goes up from orders 0 and 1, which is stable for Y, and for J while the order is below x.
constexpr double recur(std::int64_t order, double x, double current, double next) {
  if (order == 0) return current;
  for (std::int64_t k = 1; k < order && is_finite(next); ++k) {
    const double previous = current;
    current = next;
    next = double(2 * k) / x * current - previous;
  }
  return next;
}

constexpr double jn(int n, double x) {
  if (n == 0 || is_nan(x)) return j0(x);
  const std::int64_t order = n < 0 ? -std::int64_t{n} : n;
  const double a = abs(x), sign = n % 2 != 0 && (n < 0) != has_sign(x) ? -1 : 1;
  const std::int64_t turning = a < double(order) ? std::int64_t(a) : order;
  double result = recur(turning, a, j0(a), j1(a));
  // Beyond x, each order's ratio to the one before is a continued fraction.
  double ratio = 0;
  if (turning < order)
    for (std::int64_t k = order + 20 + std::int64_t(10 * cbrt(a)); k > turning; --k) {
      ratio = a / (double(2 * k) - a * ratio);
      if (k <= order) result *= ratio;
    }
  return sign * result;
}

constexpr double yn(int n, double x) {
  if (n == 0) return y0(x);
  const double sign = n < 0 && n % 2 != 0 ? -1 : 1;
  if (!is_positive_finite(x)) return sign * extreme_y(x);
  const double result = recur(n < 0 ? -std::int64_t{n} : n, x, y0(x), y1(x));
  if (is_infinite(result)) report(Fault::range);
  return sign * result;
}

} // namespace hpcweave::maths
