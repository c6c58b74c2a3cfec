/// Sums doubles without rounding, so that the order of the terms cannot matter.
#pragma once

#include <array>
#include <cstdint>

namespace hpcweave::detail {

/// A fixed-point number that spans the whole range of double. Trivially copyable.
class ExactSum {
public:
  void add(double term);
  void add(const ExactSum& other);
  /// The sum, rounded once to nearest; infinite or NaN as IEEE addition of the terms would be.
  double value() const;

private:
  static constexpr int digit_bits = 32, digit_count = 68;

  void carry();

  std::array<std::int64_t, digit_count> digits_{}; ///< digit i weighs 2^(32 i - 1074)
  std::uint32_t pending_ = 0;                      ///< additions since the last carry
  std::uint32_t special_ = 0;                      ///< which of +inf, -inf and NaN were added
};

} // namespace hpcweave::detail
