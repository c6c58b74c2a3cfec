#include <hpcweave/detail/exact_sum.hpp>

#include <bit>
#include <cmath>
#include <limits>

namespace hpcweave::detail {
namespace {

constexpr std::uint32_t plus_infinity = 1, minus_infinity = 2, not_a_number = 4;
constexpr std::int64_t digit_mask = 0xffffffff;

} // namespace

void ExactSum::add(double term) {
  if (!std::isfinite(term)) {
    special_ |= std::isnan(term) ? not_a_number : term > 0 ? plus_infinity : minus_infinity;
    return;
  }
  const auto bits = std::bit_cast<std::uint64_t>(term);
  const int exponent = int(bits >> 52 & 0x7ff);
  const std::uint64_t fraction = bits & ((std::uint64_t{1} << 52) - 1);
  const std::uint64_t significand = exponent > 0 ? fraction | std::uint64_t{1} << 52 : fraction;
  const int position = exponent > 0 ? exponent - 1 : 0;
  const int shift = position % digit_bits;

  const std::uint64_t high = significand >> (digit_bits - shift);
  const std::array parts{significand << shift & digit_mask, high & digit_mask, high >> digit_bits};
  for (int i = 0; i < 3; ++i)
    digits_[position / digit_bits + i] += (term < 0 ? -1 : 1) * std::int64_t(parts[i]);
  if (++pending_ >= 1U << 29) carry();
}

void ExactSum::add(const ExactSum& other) {
  for (int i = 0; i < digit_count; ++i) digits_[i] += other.digits_[i];
  special_ |= other.special_;
  carry();
}

void ExactSum::carry() {
  for (int i = 0; i + 1 < digit_count; ++i) {
    digits_[i + 1] += digits_[i] >> digit_bits;
    digits_[i] &= digit_mask;
  }
  pending_ = 0;
}

double ExactSum::value() const {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (special_ == plus_infinity) return infinity;
  if (special_ == minus_infinity) return -infinity;
  if (special_ != 0) return std::numeric_limits<double>::quiet_NaN();

  ExactSum magnitude = *this;
  magnitude.carry();
  const bool negative = magnitude.digits_.back() < 0;
  if (negative) {
    for (std::int64_t& digit : magnitude.digits_) digit = -digit;
    magnitude.carry();
  }

  // The top 64 bits, with the lowest set if anything below them is, round like the whole number.
  int top = digit_count - 1;
  while (top > 0 && magnitude.digits_[top] == 0) --top;
  const auto digit = [&](int i) { return i >= 0 ? std::uint64_t(magnitude.digits_[i]) : 0; };
  if (digit(top) == 0) return 0;
  const int spare = std::countl_zero(std::uint32_t(digit(top)));
  const std::uint64_t third = digit(top - 2) << spare;
  std::uint64_t bits = (digit(top) << digit_bits | digit(top - 1)) << spare | third >> digit_bits;
  bool inexact = (third & digit_mask) != 0;
  for (int i = 0; i < top - 2; ++i) inexact = inexact || digit(i) != 0;
  bits |= std::uint64_t{inexact};
  const double rounded = std::ldexp(double(bits), (top - 1) * digit_bits - spare - 1074);
  return negative ? -rounded : rounded;
}

} // namespace hpcweave::detail
