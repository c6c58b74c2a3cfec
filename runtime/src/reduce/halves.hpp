/// Exact sums at the speed of vectors. The halves of terms that are of like size are so short that
/// many of them add without rounding, in any order.
#pragma once

#include <hpcweave/detail/exact_sum.hpp>

namespace hpcweave::detail {

/// Fewer terms are quicker to add one by one.
inline constexpr std::size_t fewest_to_halve = 8;

/// Includes the biased exponents of those terms that are not zero. Takes `fewest_to_halve` or more.
Interval exponents_of(std::span<const double> terms);
/// Whether the halves of `count` such terms add exactly, in any floating-point mode.
bool halves_are_exact(Interval exponents, std::size_t count);
std::array<double, 2> sums_of_halves(std::span<const double> terms);
/// Adds the halves of each term to its own place in `high` and `low`.
void add_halves(std::span<const double> terms, double* high, double* low);

} // namespace hpcweave::detail
