/// Where the particles of a block may be.
///
/// Particles without a cutoff meet nobody, so they have no anchors. After each move they are
/// wrapped into the domain. They change block only when something needs them near their block's
/// cells, and one of them has left its block's Pen.
#pragma once

#include <hpcweave/particle/detail/bucket_grid.hpp>

namespace hpcweave::particle::detail {

using Interval = Cell::Interval;

/// Along `axis`: the buckets from `first` up to `end`, and `leeway` to both sides. It is not
/// wrapped, and has no bound at an open side.
Interval range_of(const BucketGrid& grid, int axis, Index first, Index end, double leeway);

/// A part of the domain, which may continue across its periodic sides.
class Pen {
public:
  /// Just those `buckets`.
  static Pen tight(const BucketGrid& grid, const Box& buckets) { return {grid, buckets, 0}; }
  /// With the grid's leeway around them.
  static Pen around(const BucketGrid& grid, const Box& buckets) { return {grid, buckets, 1}; }

  /// If so, the point is also allowed, and wrapped.
  template <int D> bool holds(const Vec<D>& point) const {
    int inside = 1;
#pragma GCC unroll 3
    for (int k = 0; k < D; ++k) inside &= axes_[k].holds(point[k]);
    return inside != 0;
  }
  template <int D> [[gnu::noinline]] bool holds_all(const Vec<D>* points, Index count) const {
    Index inside = 0;
    for (Index i = 0; i < count; ++i) inside += Index{holds(points[i])};
    return inside == count;
  }
  /// Brings a point into the domain along its periodic axes.
  template <int D> void wrap(Vec<D>& point) const {
#pragma GCC unroll 3
    for (int k = 0; k < D; ++k) point[k] = axes_[k].wrapped(point[k]);
  }

private:
  struct Axis {
    Interval span; ///< within the domain
    Interval gap;  ///< is left out of that, but for its ends
    double lower, upper;
    bool is_periodic;

    int holds(double x) const {
      return int{x >= span.least} & int{x <= span.most} &
             (int{x <= gap.least} | int{x >= gap.most});
    }
    double wrapped(double x) const {
      if (!is_periodic || !(x < lower || x >= upper)) return x;
      x -= (upper - lower) * std::floor((x - lower) / (upper - lower));
      return x < lower || x >= upper ? lower : x; // by rounding alone
    }
  };

  Pen(const BucketGrid& grid, const Box& buckets, double leeways);

  std::array<Axis, 3> axes_{};
};

/// Calls `work.operator()<D>()`, where `D` is `dimensions`.
template <class Work> void in_dimensions(int dimensions, const Work& work) {
  if (dimensions == 1) work.template operator()<1>();
  if (dimensions == 2) work.template operator()<2>();
  if (dimensions == 3) work.template operator()<3>();
}

} // namespace hpcweave::particle::detail
