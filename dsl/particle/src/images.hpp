/// Moves points to their periodic images without an error that depends on the direction.
///
/// One particle sees `a - (b + period)` and the other `b - (a - period)`. Those are opposite if
/// neither sum is rounded. So the periods, and all points that are near a periodic side, are first
/// rounded to multiples of one unit, which is about 2^-50 of the box's furthest coordinate.
#pragma once

#include <hpcweave/particle/detail/cell.hpp>

namespace hpcweave::particle::detail {

class Images {
public:
  /// For points that are at most `reach` outside the cell.
  Images(const Cell& cell, double reach);

  /// What to add to such a point in turn, the first of which rounds it, to move it by `periods`.
  std::array<Vec3, 2> terms(Address periods) const;

private:
  std::array<Vec3, 3> edges_{};
  Vec3 bias_{}; ///< The unit is its last bit. Zero for a coordinate that images share.
};

} // namespace hpcweave::particle::detail
