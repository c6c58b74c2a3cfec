/// Powers and roots.
#pragma once

#include "exponential.hpp"
#include "logarithm.hpp"

namespace hpcweave::maths {

/// The exponents for which the power is one exactly rounded operation, as in <cmath>'s inline pow.
template <class Real> HPCWEAVE_INLINE Bits<Real> is_simple_exponent(Real y) {
  if constexpr (lanes<Real> == 1)
    return bits_of(y) << 12 == 0 && (y == 2 || y == 0.5 || abs(y) == 1) ? sign_bit : 0;
  else
    return Bits<Real>((y == 2) | (y == 0.5) | (abs(y) == 1));
}

template <class Real> HPCWEAVE_INLINE bool is_unusual_power(Real x, Real y) {
  return any(is_not_positive_normal(x) | is_not_within(0x1p64, y) | is_simple_exponent(y));
}

template <class Real> HPCWEAVE_INLINE bool try_pow(Real& result, Real x, Real y) {
  if (is_unusual_power(x, y)) [[unlikely]]
    return false;
  const Pair<Real> exponent = Logarithm<Real>(bits_of(x)).precise_pair() * Pair<Real>{y};
  if (any(is_not_within(exp_limit, exponent.high))) [[unlikely]]
    return false;
  result = exponential(exponent).value();
  return true;
}

constexpr double simple_pow(double x, double y) {
  if (y == 1) return x;
  const double result = y == 2 ? x * x : y == -1 ? 1 / x : abs(sqrt(x == -infinity ? -x : x));
  if (!is_finite(result) && is_finite(x)) report(is_nan(result) ? Fault::domain : Fault::range);
  return result;
}

/// `y` is not a NaN.
constexpr bool is_whole(double y) { return !is_within(0x1p52, y) || double(std::int64_t(y)) == y; }
/// `y` is whole.
constexpr bool is_odd(double y) { return is_within(0x1p53, y) && std::int64_t(y) % 2 != 0; }

[[gnu::noinline]] constexpr double unusual_pow(double x, double y) {
  if (any(is_simple_exponent(y))) return simple_pow(x, y);
  if (y == 0 || x == 1) return 1;
  if (is_nan(x) || is_nan(y)) return x + y;

  const bool is_real = !has_sign(x) || is_whole(y);
  const double sign = has_sign(x) && is_real && is_odd(y) ? -1 : 1, base = abs(x);
  const bool grows = (base > 1) == (y > 0);
  if (base == 0 && grows && is_finite(y)) return pole(sign);
  if (base == 0 || base == infinity) return with_sign_of(sign, grows ? infinity : 0);
  if (!is_real) return domain_error();
  if (base == 1) return sign;
  if (is_infinite(y)) return grows ? infinity : 0;
  if (!is_within(0x1p64, y)) return grows ? overflow(1) : underflow(1);
  return signed_exp(sign, logarithm(base).precise_pair() * Pair<>{y});
}

constexpr double pow(double x, double y) {
  double result{};
  return try_pow(result, x, y) ? result : unusual_pow(x, y);
}

/// A guess of 17 bits has an exact cube, and a binomial series corrects it.
constexpr double cbrt(double x) {
  if (x == 0 || !is_finite(x)) return x + x;
  constexpr double roots_of_powers_of_two[] = {1, 1.259921, 1.587401};
  constexpr double series[] = {1. / 3, -1. / 9, 5. / 81, -10. / 243};
  constexpr int bias = 400; // Keeps the exponent positive, so that its division rounds down.

  const std::uint64_t bits = unbounded_bits_of(abs(x));
  const auto exponent = unsigned((std::int64_t(bits) >> 52) - 1023 + 3 * bias);
  const double mantissa = from_bits(bits << 12 >> 12 | bits_of(1.0));
  const double rough = polynomial(mantissa, tables::cbrt) * roots_of_powers_of_two[exponent % 3];
  const double guess = truncated<36>(rough), cube = guess * guess * guess;
  const double excess = (mantissa * power_of_two(int(exponent % 3)) - cube) / cube;
  const double root = guess + guess * excess * polynomial(excess, series);
  return with_sign_of(x, root * power_of_two(int(exponent / 3) - bias));
}

/// Whether `small` is lost beside `large`. Both are positive.
constexpr bool is_negligible(double small, double large) {
  return bits_of(large) - bits_of(small) > std::uint64_t{64} << 52;
}

constexpr double hypot(double x, double y) {
  if (!is_finite(x) || !is_finite(y)) return is_infinite(x) || is_infinite(y) ? infinity : x + y;
  const double a = abs(x), b = abs(y), large = a > b ? a : b, small = a < b ? a : b;
  if (small == 0 || is_negligible(small, large)) return large;
  const auto length = [](double large, double small) {
    return rounded(square_root(square(large) + square(small)));
  };
  const int exponent = rescaling_exponent(large);
  if (exponent == 0) return length(large, small);
  const double factor = power_of_two(-exponent);
  return times_power_of_two(length(large * factor, small * factor), exponent);
}

} // namespace hpcweave::maths
