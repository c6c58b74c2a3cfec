/// Sums doubles without rounding, so that the order of the terms cannot matter.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace hpcweave::detail {

/// The exponents or digits from `begin` up to, but not including, `end`; by default, none.
struct Interval {
  int begin = 1 << 16, end = -begin;

  Interval operator|(Interval other) const {
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }
  void add(Interval other) { *this = *this | other; }
};

/// A fixed-point number that spans the whole range of double. Trivially copyable.
class ExactSum {
public:
  static constexpr int digit_bits = 32, digit_count = 68;

  void add(double term);
  void add_all(std::span<const double> terms);
  void add(const ExactSum& other);
  /// For a sum that was kept elsewhere, whose digits have been carried.
  void add_digit(int index, std::int64_t digit) { digits_[index] += digit; }
  /// The sum, rounded once to nearest; infinite or NaN as IEEE addition of the terms would be.
  double value() const;

private:
  void carry();

  std::array<std::int64_t, digit_count> digits_{}; ///< digit i weighs 2^(32 i - 1074)
  std::uint32_t pending_ = 0;                      ///< additions since the last carry
  std::uint32_t special_ = 0;                      ///< which of +inf, -inf and NaN were added
};

} // namespace hpcweave::detail
