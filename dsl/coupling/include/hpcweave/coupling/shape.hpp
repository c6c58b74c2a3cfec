/// How a particle is shared among the values of a field around it.
#pragma once

namespace hpcweave::coupling {

/// The B-splines of degree 0, 1 and 2. Each one's number is that of the values which it covers
/// along an axis.
enum class Shape {
  nearest = 1,   ///< nearest grid point
  linear = 2,    ///< cloud in cell
  quadratic = 3, ///< triangular-shaped cloud
};

namespace detail {

constexpr int width_of(Shape shape) { return int(shape); }

/// Of the value number `k` among those that a shape covers along an axis. As `fraction` goes from 0
/// to 1, the particle crosses the stretch in which it covers just those.
template <Shape S> constexpr double weight(int k, double fraction) {
  const double rest = 1 - fraction;
  if (S == Shape::nearest) return 1;
  if (S == Shape::linear) return k == 0 ? rest : fraction;
  return k == 0 ? 0.5 * rest * rest : k == 1 ? 0.5 + fraction * rest : 0.5 * fraction * fraction;
}

} // namespace detail
} // namespace hpcweave::coupling
