/// Which bucket holds a point. It is small and plain, so that a device can be given a copy.
#pragma once

#include <hpcweave/particle/detail/cell.hpp>

namespace hpcweave::particle::detail {

struct Locator {
  Cell cell;
  Address counts = ones;
  std::array<double, 3> buckets_per_length{};
  /// Whether space beyond an open side is mirrored back and forth into the buckets. That brings no
  /// two points further apart, so neighbours stay in the ring, and all blocks share those points.
  /// Otherwise the outermost buckets reach to infinity.
  bool folds = false;

  /// Of a wrapped point.
  Address bucket_of(const double* point) const {
    constexpr double furthest = 1 << 28; // beyond which rounding could skip a bucket
    Address bucket;
    for (int k = 0; k < cell.dimensions(); ++k) {
      const Index count = counts[k];
      const double at = cell.depth(k, point) * buckets_per_length[k];
      if (at >= 0 && at < double(count)) [[likely]] {
        bucket[k] = Index(at);
      } else if (folds && !cell.axis(k).periodic()) {
        const Index folded = Index(std::min(std::abs(at), furthest)) % (2 * count);
        bucket[k] = folded < count ? folded : 2 * count - 1 - folded;
      } else {
        bucket[k] = at > 0 ? count - 1 : 0;
      }
    }
    return bucket;
  }
};

} // namespace hpcweave::particle::detail
