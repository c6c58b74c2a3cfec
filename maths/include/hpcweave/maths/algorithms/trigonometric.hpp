/// Sine, cosine and tangent. An angle is whole quarter turns and a remainder within pi / 4.
#pragma once

#include "range.hpp"
#include "tables.hpp"

namespace hpcweave::maths {

template <class Real> struct Angle {
  Bits<Real> quarters; ///< Only the last two bits count.
  Pair<Real> remainder;
};

/// Up to here, the count of quarter turns times each short term of pi / 2 is exact.
inline constexpr double moderate_angle = 0x1p20;

/// x + offset rounded down, unless it is within 2^-16 of the next number, in every rounding mode.
template <class Real> struct Floor {
  Real value{};
  Bits<Real> bits{};

  HPCWEAVE_INLINE Floor(Real x, double offset) {
    const Real fixed_point = x + (0x1p36 + offset);
    value = truncated<16>(fixed_point) - 0x1p36;
    bits = bits_of(fixed_point) >> 16;
  }
};

/// Cody and Waite's reduction, for 0 <= x < moderate_angle.
template <class Real> HPCWEAVE_INLINE Angle<Real> reduce_moderate(Real x) {
  using tables::quarter_turn;
  const Floor count(x * tables::two_over_pi, 0.5);
  const Pair<Real> second =
      ordered_sum(x - count.value * quarter_turn[0], count.value * -quarter_turn[1]);
  const Pair<Real> third = ordered_sum(second.high, count.value * -quarter_turn[2]);
  return {count.bits, {third.high, (second.low - count.value * quarter_turn[3]) + third.low}};
}

/// Payne and Hanek's, for any larger finite x. It multiplies by just those digits of 2 / pi that
/// give neither whole turns nor less than 2^-128 of one.
[[gnu::noinline]] constexpr Angle<double> reduce_large(double x) {
  using Wide = unsigned __int128;
  const std::uint64_t mantissa = bits_of(x) << 12 >> 12 | std::uint64_t{1} << 52;
  const std::uint64_t first_digit = (bits_of(x) >> 52) - 1075 + 62, shift = first_digit % 64;
  const auto product = [&](int i) {
    const std::uint64_t* words = tables::digits_of_two_over_pi + first_digit / 64 + i;
    return Wide(mantissa) * (words[0] << shift | words[1] >> 1 >> (63 - shift));
  };
  const Wide turns = (product(0) << 64) + product(1) + (product(2) >> 64);

  // The fraction of a quarter turn, from -1/2 to 1/2, in three parts of 42 bits.
  constexpr std::uint64_t part = (std::uint64_t{1} << 42) - 1;
  const Pair<> leading = ordered_sum(double(std::int64_t(turns >> 62) >> 22) * 0x1p-42,
                                     double(std::int64_t(turns >> 42 & part)) * 0x1p-84);
  const Pair<> fraction =
      ordered_sum(leading.high, leading.low + double(std::int64_t(turns & part)) * 0x1p-126);
  return {(std::uint64_t(turns >> 125) + 1) / 2, normalised(fraction * tables::half_pi)};
}

template <class Real> HPCWEAVE_INLINE Real small_sin(Pair<Real> x) {
  const Real z = x.high * x.high;
  // The first term is kept apart, as the rounding of a sum with it would show in the result.
  constexpr std::size_t count = sizeof(tables::sin) / sizeof(double);
  const Real series = tables::sin[0] + z * estrin<count - 1>(z, tables::sin + 1);
  return x.high + (x.high * z * series + x.low * (1 - 0.5 * z));
}

template <class Real> HPCWEAVE_INLINE Real small_cos(Pair<Real> x) {
  const Real z = x.high * x.high, leading = 1 - 0.5 * z;
  return leading +
         (((1 - leading) - 0.5 * z) + (z * z * polynomial(z, tables::cos) - x.high * x.low));
}

/// The sine of `angle` and `more_quarters`.
template <class Real> HPCWEAVE_INLINE Real sine(Angle<Real> angle, std::uint64_t more_quarters) {
  const Bits<Real> quarters = angle.quarters + more_quarters;
  if constexpr (lanes<Real> == 1) {
    const Pair<> x = angle.remainder;
    return negate_if(quarters << 62, quarters % 2 ? small_cos(x) : small_sin(x));
  } else {
    const Bits<Real> is_odd = -(quarters & 1);
    return negate_if(quarters << 62, from_bits((bits_of(small_cos(angle.remainder)) & is_odd) |
                                               (bits_of(small_sin(angle.remainder)) & ~is_odd)));
  }
}

/// Below this the reduction changes nothing, and can be skipped.
inline constexpr double small_angle = 0.78;

template <class Real> HPCWEAVE_INLINE bool try_sin(Real& result, Real x) {
  if (!any(is_not_within(small_angle, x)))
    result = negate_if(bits_of(x), small_sin(Pair<Real>{abs(x)}));
  else if (!any(is_not_within(moderate_angle, x))) [[likely]]
    result = negate_if(bits_of(x), sine(reduce_moderate(abs(x)), 0));
  else
    return false;
  return true;
}

template <class Real> HPCWEAVE_INLINE bool try_cos(Real& result, Real x) {
  if (!any(is_not_within(small_angle, x)))
    result = small_cos(Pair<Real>{abs(x)});
  else if (!any(is_not_within(moderate_angle, x))) [[likely]]
    result = sine(reduce_moderate(abs(x)), 1);
  else
    return false;
  return true;
}

/// For an argument that is not finite, or otherwise outside a function's domain.
constexpr double undefined_at(double x) { return is_nan(x) ? x + x : domain_error(); }

constexpr double sin(double x) {
  if (double result{}; try_sin(result, x)) return result;
  return is_finite(x) ? negate_if(bits_of(x), sine(reduce_large(abs(x)), 0)) : undefined_at(x);
}

constexpr double cos(double x) {
  if (double result{}; try_cos(result, x)) return result;
  return is_finite(x) ? sine(reduce_large(abs(x)), 1) : undefined_at(x);
}

/// tan(a + d) = (tan a + tan d) / (1 - tan a tan d), with tan a from a table.
constexpr double tan(double x) {
  if (is_within(0x1p-27, x)) return x;
  if (!is_finite(x)) return undefined_at(x);
  const auto [quarters, remainder] =
      is_within(moderate_angle, x) ? reduce_moderate(abs(x)) : reduce_large(abs(x));
  const std::uint64_t sign = bits_of(remainder.high);
  const int row = (int(abs(remainder.high) * 64) + 1) / 2;
  const Pair<> known = tables::tangents[row];
  const double d = abs(remainder.high) - row * 0x1p-5;
  const double rest = negate_if(sign, remainder.low) + cubic_terms(d, tables::tan);

  const Pair<> sum = ordered_sum(known.high, d);
  const Pair<> above = ordered_sum(sum.high, sum.low + (known.low + rest));
  const Pair<> below = ordered_sum(1.0, -known.high * (d + rest));
  return negate_if(bits_of(x) ^ sign,
                   quarters % 2 ? -rounded(below / above) : rounded(above / below));
}

} // namespace hpcweave::maths
