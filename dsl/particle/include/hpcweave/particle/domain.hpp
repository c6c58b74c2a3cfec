/// The space that particles move in, and how far they reach.
#pragma once

#include <hpcweave/vec.hpp>

#include <cstdint>
#include <optional>

namespace hpcweave::particle {

/// A particle's name for life. Never negative.
using Id = std::int64_t;

enum class Condition {
  periodic, ///< Particles leave here and enter opposite, and meet each other's images.
  wall,     ///< A particle that passes it stops the run. Wall particles may stand behind it.
  open,     ///< Particles pass it and carry on.
};

/// The two sides of a box along one axis. Both are periodic, or neither.
struct Sides {
  Condition lower, upper;

  constexpr Sides(Condition both = Condition::periodic) : lower(both), upper(both) {}
  constexpr Sides(Condition lower, Condition upper) : lower(lower), upper(upper) {}
};

/// A box, periodic unless its sides say otherwise.
template <int D> struct Domain {
  Vec<D> lower, upper;
  Sides sides[D] = {};
  /// How far each edge of a triclinic box leans along the other axes: LAMMPS's xy is `tilt[1][0]`.
  Vec<D> tilt[D] = {};

  constexpr bool is_triclinic() const {
    for (const Vec<D>& lean : tilt)
      if (lean != Vec<D>{}) return true;
    return false;
  }
  /// The vector from `lower` to the next corner: a row of XYZ's Lattice.
  constexpr Vec<D> edge(int axis) const {
    Vec<D> result = tilt[axis];
    result[axis] = upper[axis] - lower[axis];
    return result;
  }
  /// The area, in two dimensions.
  constexpr double volume() const {
    if (is_triclinic()) {
      double size = 0;
      if constexpr (D == 2) size = edge(0)[0] * edge(1)[1] - edge(0)[1] * edge(1)[0];
      if constexpr (D == 3) size = dot(edge(0), cross(edge(1), edge(2)));
      return size < 0 ? -size : size;
    }
    double product = 1;
    for (int axis = 0; axis < D; ++axis) product *= upper[axis] - lower[axis];
    return product;
  }
};

struct ParticleOptions {
  /// Particles that are less than this apart are a pair. Leave it out if they need no pairs.
  double cutoff = 0;
  /// How much further neighbour lists look, so that they last until a particle has moved half of
  /// it. By default 0.12 cutoffs.
  std::optional<double> skin = {};
  /// Fills the space behind the walls with fixed particles, on a lattice of about this spacing.
  std::optional<double> wall_spacing = {};
  /// Buckets are a cutoff and a skin wide, or as much wider as keeps their number within this.
  std::int64_t max_buckets = 1 << 21;
  /// The most buckets along a side of a block, which is the unit that tasks share out. By default
  /// a block has 64 buckets.
  std::optional<int> block = {};
};

} // namespace hpcweave::particle
