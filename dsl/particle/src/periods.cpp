#include <hpcweave/particle/detail/periods.hpp>

namespace hpcweave::particle::detail {
namespace {

Vec3 reciprocal_of(const BucketGrid& grid, int axis) {
  if (!grid.axis(axis).periodic()) return {};
  const Vec3 normal = cross(grid.edge((axis + 1) % 3), grid.edge((axis + 2) % 3));
  return normal / dot(normal, grid.edge(axis));
}

} // namespace

template <int D> Periods<D>::Periods(const BucketGrid& grid) {
  for (int axis = 0; axis < D; ++axis) {
    std::copy_n(grid.edge(axis).begin(), D, edges[axis].begin());
    std::copy_n(reciprocal_of(grid, axis).begin(), D, reciprocals[axis].begin());
  }
}

template Periods<2>::Periods(const BucketGrid&);
template Periods<3>::Periods(const BucketGrid&);

double narrowest_period(const BucketGrid& grid) {
  double least = INFINITY;
  for (int axis = 0; axis < grid.dimensions(); ++axis)
    if (grid.axis(axis).periodic()) least = std::min(least, 1 / norm(reciprocal_of(grid, axis)));
  return least;
}

} // namespace hpcweave::particle::detail
