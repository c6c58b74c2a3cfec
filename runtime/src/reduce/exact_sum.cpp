#include "halves.hpp"

#include <hpcweave/detail/digits.hpp>

#include <limits>

namespace hpcweave::detail {
namespace {

constexpr std::uint32_t plus_infinity = 1, minus_infinity = 2, not_a_number = 4;

} // namespace

void ExactSum::add(double term) {
  if (!std::isfinite(term)) {
    special_ |= std::isnan(term) ? not_a_number : term > 0 ? plus_infinity : minus_infinity;
    return;
  }
  const Digits digits(term);
  for (int i = 0; i < Digits::count; ++i) digits_[digits.first + i] += digits.values[i];
  if (++pending_ >= Digits::between_carries) carry();
}

void ExactSum::add_all(std::span<const double> terms) {
  if (terms.size() >= fewest_to_halve && halves_are_exact(exponents_of(terms), terms.size()))
    for (const double half : sums_of_halves(terms)) add(half);
  else
    for (const double term : terms) add(term);
}

void ExactSum::add(const ExactSum& other) {
  for (int i = 0; i < digit_count; ++i) digits_[i] += other.digits_[i];
  special_ |= other.special_;
  carry();
}

void ExactSum::carry() {
  for (int i = 0; i + 1 < digit_count; ++i) Digits::carry(digits_[i], digits_[i + 1]);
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
  bool inexact = (third & Digits::mask) != 0;
  for (int i = 0; i < top - 2; ++i) inexact = inexact || digit(i) != 0;
  bits |= std::uint64_t{inexact};
  const double rounded = std::ldexp(double(bits), (top - 1) * digit_bits - spare - 1074);
  return negative ? -rounded : rounded;
}

} // namespace hpcweave::detail
