/// Logarithms. The mantissa times a short inverse from a table is 1 + r exactly, with a small r.
#pragma once

#include "range.hpp"
#include "tables.hpp"

namespace hpcweave::maths {

/// A positive number as 2^exponent mantissa, with the mantissa around 1, in a cell of the tables.
template <class Real> struct Factors {
  Real exponent{}, mantissa{};
  Bits<Real> cell{};

  HPCWEAVE_INLINE explicit Factors(Bits<Real> bits) {
    const Bits<Real> offset = bits - tables::log_start;
    if constexpr (lanes<Real> == 1)
      exponent = double(std::int64_t(offset) >> 52);
    else // Few instruction sets convert vectors of long integers.
      exponent = from_bits((offset >> 52) ^ bits_of(0x1p52 + 2048)) - (0x1p52 + 2048);
    mantissa = from_bits(bits - (offset >> 52 << 52));
    cell = offset >> 45 & 127;
  }
};

/// The logarithm is base + log(1 + r).
template <class Real> struct Logarithm {
  Pair<Real> base{};
  Real r{};

  HPCWEAVE_INLINE explicit Logarithm(Bits<Real> bits) {
    const Factors<Real> x(bits);
    const Real inverse = look_up(tables::inverses, x.cell), mantissa_head = head(x.mantissa);
    const Pair<Real> of_cell = look_up(tables::logs, x.cell);
    r = (mantissa_head * inverse - 1) + (x.mantissa - mantissa_head) * inverse;
    base = {x.exponent * tables::ln2.high + of_cell.high,
            x.exponent * tables::ln2.low + of_cell.low};
  }

  /// To 58 bits.
  HPCWEAVE_INLINE Pair<Real> pair() const {
    const Pair<Real> linear = ordered_sum(base.high, r);
    return {linear.high, (linear.low + base.low) + r * r * polynomial(r, tables::log)};
  }

  /// To 66 bits, and normalised.
  HPCWEAVE_INLINE Pair<Real> precise_pair() const {
    const Real r_head = head(r);
    const Pair<Real> linear = ordered_sum(base.high, r);
    const Pair<Real> quadratic = ordered_sum(linear.high, -0.5 * r_head * r_head);
    const Real roundings = (linear.low + base.low) - 0.5 * (r - r_head) * (r + r_head);
    return ordered_sum(quadratic.high, (roundings + quadratic.low) +
                                           r * r * r * polynomial(r, tables::precise_log));
  }
};

/// `x` is positive and finite.
HPCWEAVE_INLINE Logarithm<double> logarithm(double x) {
  return Logarithm<double>(unbounded_bits_of(x));
}

/// `x` is positive, finite and normalised.
HPCWEAVE_INLINE Pair<> log_pair(Pair<> x) {
  const Pair<> of_high = Logarithm<double>(bits_of(x.high)).pair();
  return {of_high.high, of_high.low + x.low / x.high};
}

/// The comparison is for a processor that has been told to take subnormal numbers for zero.
constexpr bool is_positive_finite(double x) { return bits_of(x) < bits_of(infinity) && x != 0; }

/// In any base, for the other arguments.
constexpr double extreme_log(double x) {
  if (is_nan(x) || x == infinity) return x + x;
  return x == 0 ? pole(-1) : domain_error();
}

template <class Real> HPCWEAVE_INLINE bool try_log(Real& result, Real x) {
  if (any(is_not_positive_normal(x))) [[unlikely]]
    return false;
  result = rounded(Logarithm<Real>(bits_of(x)).pair());
  return true;
}

[[gnu::noinline]] constexpr double unusual_log(double x) {
  return is_positive_finite(x) ? rounded(logarithm(x).pair()) : extreme_log(x);
}

HPCWEAVE_INLINE double log(double x) {
  double result{};
  return try_log(result, x) ? result : unusual_log(x);
}

/// `factor` is the logarithm of e in the base that is wanted.
HPCWEAVE_INLINE double log_times(Pair<> factor, double x) {
  if (!is_positive_finite(x)) return extreme_log(x);
  return rounded(logarithm(x).pair() * factor);
}

constexpr double log2(double x) {
  // Powers of two are exact in every rounding mode.
  if (bits_of(x) << 12 == 0 && is_positive_finite(x)) return int(bits_of(x) >> 52) - 1023;
  return log_times(tables::log2_e, x);
}

constexpr double log10(double x) { return log_times(tables::log10_e, x); }

constexpr double log1p(double x) {
  if (is_within(0x1p-54, x)) return x;
  if (is_within(0x1p-8, x)) return x + x * x * polynomial(x, tables::log);
  if (!is_finite(x) || x <= -1) return extreme_log(1 + x);
  return x > 0x1p60 ? log(x) : rounded(log_pair(exact_sum(1, x)));
}

} // namespace hpcweave::maths
