/// A double in the fixed-point form of an ExactSum.
#pragma once

#include <hpcweave/detail/exact_sum.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

namespace hpcweave::detail {

/// The few digits that a finite term has.
struct Digits {
  static constexpr int count = 3, bits = ExactSum::digit_bits;
  static constexpr std::int64_t mask = 0xffffffff;
  /// So many terms cannot overflow a digit.
  static constexpr std::uint32_t between_carries = 1U << 29;

  explicit Digits(double term) {
    const auto word = std::bit_cast<std::uint64_t>(term);
    const unsigned exponent = word >> 52 & 0x7ff, position = std::max(exponent, 1U) - 1;
    const std::uint64_t fraction = word & ((std::uint64_t{1} << 52) - 1);
    const auto magnitude = std::int64_t(fraction | std::uint64_t{exponent > 0} << 52);
    const std::int64_t sign = std::int64_t(word) >> 63, significand = (magnitude ^ sign) - sign;
    const unsigned shift = position % bits;
    const std::int64_t high = significand >> (bits - shift);
    first = int(position / bits);
    values = {significand << shift & mask, high & mask, high >> bits};
  }

  static void carry(std::int64_t& digit, std::int64_t& next) {
    next += digit >> bits;
    digit &= mask;
  }

  int first;
  std::array<std::int64_t, count> values;
};

} // namespace hpcweave::detail
