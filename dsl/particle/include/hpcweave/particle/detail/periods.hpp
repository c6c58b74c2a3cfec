/// The nearest periodic image of a vector, in the box as it is now.
#pragma once

#include <hpcweave/particle/detail/bucket_grid.hpp>

namespace hpcweave::particle::detail {

template <int D> struct Periods {
  explicit Periods(const BucketGrid& grid);

  /// Right if that image is less than half as long as the box is wide. The opposite vector gives
  /// exactly the opposite result.
  Vec<D> nearest(const Vec<D>& r) const {
    const auto whole_edges = [&](int k) { return rounded(dot(r, reciprocals[k])) * edges[k]; };
    if constexpr (D == 2)
      return r - (whole_edges(0) + whole_edges(1));
    else
      return r - (whole_edges(0) + whole_edges(1) + whole_edges(2));
  }

  Vec<D> edges[D];
  /// Their dot products with a vector count the edges in it. Zero along an axis with no period.
  Vec<D> reciprocals[D];

private:
  /// As `std::round`, in any rounding mode, but it vectorises on any processor.
  static double rounded(double x) {
    const double raised = std::abs(x) + 0.5, whole = (raised + 0x1p52) - 0x1p52;
    return std::copysign(whole > raised ? whole - 1 : whole, x);
  }
};

/// The least distance between opposite periodic sides; infinite if there are none.
double narrowest_period(const BucketGrid& grid);

} // namespace hpcweave::particle::detail
