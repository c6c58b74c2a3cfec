#include "halves.hpp"

#include "vectors.hpp"

#include <bit>

namespace hpcweave::detail {
namespace {

constexpr int low_bits = 26;
constexpr std::uint64_t high_mask = ~std::uint64_t{0} << low_bits;

double high_half(double term) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(term) & high_mask);
}

/// Only the upper words of the terms matter, but it is quicker to compare all.
HPCWEAVE_ANY_VECTORS Interval scan_exponents(const double* terms, std::size_t count) {
  Words least = ~Words{}, greatest{};
  const auto scan = [&](std::size_t first) {
    const Bits magnitudes = Bits(*vector_at(terms + first)) << 1;
    // Zero wraps around, and a power of two counts as a little less.
    const auto lower = Words(magnitudes - 1), upper = Words(magnitudes);
    least = lower < least ? lower : least;
    greatest = upper > greatest ? upper : greatest;
  };
#pragma GCC unroll 4
  for (std::size_t first = 0; first + vector_length < count; first += vector_length) scan(first);
  scan(count - vector_length);

  Interval exponents;
#pragma GCC unroll 4
  for (int i = 0; i < vector_length; ++i)
    exponents.add({int(Bits(least)[i] >> 53), int(Bits(greatest)[i] >> 53) + 1});
  return exponents;
}

HPCWEAVE_ANY_VECTORS std::array<double, 2> sum_halves(const double* terms, std::size_t count) {
  Vector highs{}, lows{};
  std::size_t first = 0;
  for (; first + 2 * vector_length <= count; first += 2 * vector_length) {
    const Vector one = *vector_at(terms + first), other = *vector_at(terms + first + vector_length);
    const auto one_high = Vector(Bits(one) & high_mask),
               other_high = Vector(Bits(other) & high_mask);
    highs += one_high + other_high;
    lows += (one - one_high) + (other - other_high);
  }
  std::array sums{total_of(highs), total_of(lows)};
  for (; first < count; ++first) {
    sums[0] += high_half(terms[first]);
    sums[1] += terms[first] - high_half(terms[first]);
  }
  return sums;
}

HPCWEAVE_ANY_VECTORS void spread_halves(const double* terms, std::size_t count, double* high,
                                        double* low) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) {
    const double term = terms[i];
    high[i] += high_half(term);
    low[i] += term - high_half(term);
  }
}

} // namespace

Interval exponents_of(std::span<const double> terms) {
  return scan_exponents(terms.data(), terms.size());
}

bool halves_are_exact(Interval exponents, std::size_t count) {
  constexpr int least_without_underflow = 53, most_without_overflow = 2046 - low_bits;
  return exponents.begin >= least_without_underflow && exponents.end <= most_without_overflow &&
         exponents.end - exponents.begin + int(std::bit_width(count)) <= low_bits;
}

std::array<double, 2> sums_of_halves(std::span<const double> terms) {
  return sum_halves(terms.data(), terms.size());
}

void add_halves(std::span<const double> terms, double* high, double* low) {
  spread_halves(terms.data(), terms.size(), high, low);
}

} // namespace hpcweave::detail
