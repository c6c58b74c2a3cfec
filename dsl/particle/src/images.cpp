#include "images.hpp"

#include <hpcweave/dsl/resumed.hpp>

namespace hpcweave::particle::detail {
namespace {

/// Bounds coordinate `c` of the points. In a triclinic box, it may grow along an open edge.
double furthest_along(const Cell& cell, int c) {
  constexpr double open_edges = 256;
  double furthest = cell.bounds(c).furthest();
  for (int k = 0; k < cell.dimensions(); ++k)
    if (const Sides sides = cell.axis(k).sides;
        sides.lower == Condition::open || sides.upper == Condition::open)
      furthest += open_edges * std::abs(cell.edge(k)[c]);
  return furthest;
}

} // namespace

Images::Images(const Cell& cell, double reach) {
  for (int k = 0; k < cell.dimensions(); ++k)
    if (cell.axis(k).periodic()) edges_[k] = cell.edge(k);
  // The opening of such a run is computed again, and must have the bits that it had.
  if (dsl::began_in_version_1) return;

  for (int c = 0; c < cell.dimensions(); ++c) {
    if (std::ranges::all_of(edges_, [&](const Vec3& edge) { return edge[c] == 0; })) continue;
    // The bias, plus or minus any coordinate or any shift between two, lies from 4 to 8 bounds.
    const double bound = std::ldexp(2, std::ilogb(furthest_along(cell, c) + reach));
    const double unit = 0x1p-50 * bound;
    bias_[c] = 6 * bound;
    for (Vec3& edge : edges_) edge[c] = std::round(edge[c] / unit) * unit;
  }
}

std::array<Vec3, 2> Images::terms(Address periods) const {
  Vec3 shift{};
  for (int k = 0; k < 3; ++k) shift += double(periods[k]) * edges_[k];
  return {bias_, shift - bias_};
}

} // namespace hpcweave::particle::detail
