/// What a spline is made of, as plain data for kernels.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

namespace hpcweave::particle {

/// A function and its derivative at one point.
struct Tangent {
  double value, slope;
};

namespace detail {

/// The curve between two knots, in the `fraction` of the way from one to the other.
struct alignas(32) Cubic {
  double constant, linear, square, cube;

  Tangent at(double fraction, double per_length) const {
    const double top = cube * fraction, middle = top + square, chord = middle * fraction + linear;
    return {chord * fraction + constant, (chord + (middle + top) * fraction) * per_length};
  }
};

/// Points at equal distances.
struct Knots {
  struct Place {
    std::int64_t piece;
    double fraction;
  };

  double first = 0, per_length = 1;
  int pieces = 1;
  /// Of a piece's number, and of a fraction. Of clamps to constants, GCC would make branches.
  double lowest = 0, highest = pieces - 1, whole_way = 1;

  bool operator==(const Knots&) const = default;

  /// Any `x` has a piece, even one that is not finite.
  Place place_of(double x) const {
    const double steps = (x - first) * per_length;
    const double raised = steps > lowest ? steps : lowest;
    const double whole = rounded_down(raised < highest ? raised : highest);
    const double fraction = steps - whole;
    // Unlike a conversion, this vectorises at full width on any processor.
    return {std::bit_cast<std::int64_t>(whole + unit_ulp) - std::bit_cast<std::int64_t>(unit_ulp),
            whole_way < fraction ? whole_way : fraction};
  }

private:
  /// Numbers from here up are whole, and count in their last bits.
  static constexpr double unit_ulp = 0x1p52;

  static double rounded_down(double x) {
#if defined(__SSE2__) && !defined(__SSE4_1__) // whose vectors have no such instruction
    const double near = (x + unit_ulp) - unit_ulp;
    return near > x ? near - 1 : near;
#else
    return std::floor(x);
#endif
  }
};

/// Splines on the same knots, one after another.
struct Cubics {
  Knots knots{};
  std::vector<Cubic> pieces;
  std::uint64_t digest = 0; ///< Of both, so that launches need not go through them.
};

} // namespace detail
} // namespace hpcweave::particle
