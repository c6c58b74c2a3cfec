/// The error and gamma functions, from polynomials on short pieces of their ranges.
#pragma once

#include "power.hpp"
#include "trigonometric.hpp"

namespace hpcweave::maths {

/// The function at `d` from the piece's centre, normalised.
constexpr Pair<> evaluate(const tables::Piece& piece, double d) {
  const Pair<> linear = piece.value + piece.slope * Pair<>{d};
  return exact_sum(linear.high, linear.low + d * d * polynomial(d, piece.rest));
}

/// From a table of four pieces to an octave, which begins at `start`.
constexpr Pair<> evaluate(const tables::Piece* pieces, double start, double x) {
  const tables::Piece& piece = pieces[(bits_of(x) - bits_of(start)) >> 50];
  return evaluate(piece, x - piece.centre);
}

/// For 1/2 <= x < 28.
constexpr double erfc_tail(double x) {
  const Exponential power = exponential(-square(x));
  const double mantissa =
      rounded(normalised(power.mantissa) * evaluate(tables::erfc_pieces, 0.5, x));
  return x < 26 ? power.steps.scale(mantissa) : times_power_of_two(mantissa, power.exponent());
}

/// For x >= 0.
constexpr Pair<> erf_pair(double x) {
  if (x >= 2) return {1, x < 6 ? -erfc_tail(x) : 0};
  if (x >= 0.25) return evaluate(tables::erf_pieces, 0.25, x);
  const Pair<> linear = tables::erf_slope * Pair<>{x};
  return {linear.high, linear.low + cubic_terms(x, tables::erf)};
}

constexpr double erf(double x) {
  if (is_nan(x)) return x + x;
  // Scaled, so that the low part does not underflow.
  if (is_within(0x1p-900, x))
    return with_sign_of(x, rounded(erf_pair(abs(x) * 0x1p800)) * 0x1p-800);
  return with_sign_of(x, rounded(erf_pair(abs(x))));
}

constexpr double erfc(double x) {
  if (is_nan(x)) return x + x;
  if (x >= 0.5) return x < 28 ? erfc_tail(x) : extreme_exp(-x);
  return rounded(Pair<>{1} - scaled(erf_pair(abs(x)), with_sign_of(x, 1)));
}

/// lgamma(whole + x), from 1/2 to 10. `whole` is 0 or 1, and the sum need not be a double.
constexpr Pair<> moderate_lgamma(double whole, double x) {
  constexpr std::uint64_t start = bits_of(0.5) - (std::uint64_t{1} << 48);
  const tables::Piece& piece = tables::lgamma_pieces[(bits_of(whole + x) - start) >> 49];
  return evaluate(piece, x - (piece.centre - whole));
}

constexpr Pair<> precise_log(double x) { return logarithm(x).precise_pair(); }

/// log |gamma(x)| for -1/2 < x < 2^60, but for zero.
constexpr Pair<> direct_lgamma(double x) {
  if (x < 0.5) return moderate_lgamma(1, x) - precise_log(abs(x));
  if (x < 10) return moderate_lgamma(0, x);
  const double inverse = 1 / x;
  const Pair<> series{inverse * polynomial(inverse * inverse, tables::stirling)};
  return ordered_sum(x, -0.5) * (precise_log(x) - Pair<>{1}) + (tables::stirling_constant + series);
}

/// log |gamma(x)| for x < 2^60 that is no pole. With f the distance to the nearest pole, the
/// reflection formula gives |gamma(x)| = gamma(1 + f) gamma(1 - f) / (f |x| gamma(|x|)).
constexpr Pair<> lgamma_pair(double x) {
  if (x > -0.5) return direct_lgamma(x);
  const double fraction = double(std::int64_t(x)) - x, f = fraction < 0.5 ? fraction : 1 - fraction;
  return (moderate_lgamma(1, f) + moderate_lgamma(1, -f)) - (precise_log(f) + precise_log(-x)) -
         direct_lgamma(-x);
}

/// `x` is finite.
constexpr bool is_pole(double x) { return x <= 0 && is_whole(x); }

constexpr int sign_of_gamma(double x) {
  if (!has_sign(x) || !is_finite(x)) return 1;
  return x == 0 || (!is_whole(x) && std::int64_t(x) % 2 == 0) ? -1 : 1;
}

constexpr double lgamma(double x) {
  if (!is_finite(x)) return x * x;
  if (is_pole(x)) return pole(1);
  if (x >= 0x1p60)
    return times_power_of_two(rounded(Pair<>{x * 0x1p-60} * (precise_log(x) - Pair<>{1})), 60);
  const double result = rounded(lgamma_pair(x));
  if (x > -2 || !is_within(0x1p-5, result)) return result;
  // Too much has cancelled.
  const tables::Piece& piece = tables::lgamma_zeros[int(-2 * x) - 4];
  return evaluate(piece, x - piece.centre).high;
}

constexpr double tgamma(double x) {
  if (is_nan(x) || x == infinity) return x + x;
  if (x == 0) return pole(with_sign_of(x, 1));
  if (x == -infinity || is_pole(x)) return domain_error();
  if (x > 172) return overflow(1);
  const Pair<> exponent = lgamma_pair(x);
  return signed_exp(sign_of_gamma(x), exact_sum(exponent.high, exponent.low));
}

} // namespace hpcweave::maths
