/// Numbers of about 75 bits, as sums of two doubles. No operation needs a fused multiply-add.
#pragma once

#include "lanes.hpp"

namespace hpcweave::maths {

template <class Real = double> struct Pair {
  Real high, low = {};
};

template <class Real> HPCWEAVE_INLINE Real rounded(Pair<Real> a) { return a.high + a.low; }

/// Exact if `a` is the larger, or is a multiple of the last bit of `b`.
template <class Real> HPCWEAVE_INLINE Pair<Real> ordered_sum(Real a, Real b) {
  const Real sum = a + b;
  return {sum, (a - sum) + b};
}

HPCWEAVE_INLINE Pair<> exact_sum(double a, double b) {
  const double sum = a + b, from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

/// The same number, with `low` below the last bit of `high`.
template <class Real> HPCWEAVE_INLINE Pair<Real> normalised(Pair<Real> a) {
  return ordered_sum(a.high, a.low);
}

HPCWEAVE_INLINE Pair<> operator-(Pair<> a) { return {-a.high, -a.low}; }
HPCWEAVE_INLINE Pair<> operator+(Pair<> a, Pair<> b) {
  const Pair<> sum = exact_sum(a.high, b.high);
  return {sum.high, sum.low + (a.low + b.low)};
}
HPCWEAVE_INLINE Pair<> operator-(Pair<> a, Pair<> b) { return a + -b; }

/// `factor` is a power of two, or its negative.
HPCWEAVE_INLINE Pair<> scaled(Pair<> a, double factor) { return {a.high * factor, a.low * factor}; }

/// Keeps all bits if each `low` is below 2^-25 of its `high`, as the result's nearly is.
template <class Real> HPCWEAVE_INLINE Pair<Real> operator*(Pair<Real> a, Pair<Real> b) {
  const Real a_head = head(a.high), a_rest = (a.high - a_head) + a.low;
  const Real b_head = head(b.high), b_rest = (b.high - b_head) + b.low;
  return {a_head * b_head, a_head * b_rest + a_rest * rounded(b)};
}

/// Likewise.
HPCWEAVE_INLINE Pair<> operator/(Pair<> a, Pair<> b) {
  const double inverse = 1 / rounded(b), quotient = head(a.high * inverse);
  const double b_head = head(b.high), b_rest = (b.high - b_head) + b.low;
  return {quotient, (((a.high - quotient * b_head) + a.low) - quotient * b_rest) * inverse};
}

/// Likewise. `a` is positive.
HPCWEAVE_INLINE Pair<> square_root(Pair<> a) {
  const double root = sqrt(rounded(a)), root_head = head(root);
  return {root_head, ((a.high - root_head * root_head) + a.low) / (root + root_head)};
}

HPCWEAVE_INLINE Pair<> square(double x) { return Pair<>{x} * Pair<>{x}; }

template <class Words>
HPCWEAVE_INLINE Pair<Vector<double, lanes<Words>>> look_up(const Pair<>* table, Words index) {
  if constexpr (lanes<Words> == 1) {
    return table[index];
  } else {
    alignas(32) std::uint64_t rows[lanes<Words>]{};
    spill(rows, index);
    const auto entry = [&](std::size_t i) __attribute__((always_inline)) {
      return __builtin_bit_cast(Vector<double, 2>, table[rows[i]]);
    };
    const auto even = assemble<lanes<Words>>(entry, 0), odd = assemble<lanes<Words>>(entry, 1);
    constexpr std::make_index_sequence<lanes<Words>> each;
    return {interleave<0>(even, odd, each), interleave<1>(even, odd, each)};
  }
}

} // namespace hpcweave::maths
