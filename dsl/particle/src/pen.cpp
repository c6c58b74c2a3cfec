#include <hpcweave/particle/detail/pen.hpp>

#include <cfloat>

namespace hpcweave::particle::detail {

Interval range_of(const BucketGrid& grid, int axis, Index first, Index end, double leeway) {
  const BucketGrid::Axis& along = grid.axis(axis);
  const Index count = grid.counts()[axis];
  const auto edge = [&](Index bucket) {
    return bucket == count ? along.upper
                           : along.lower + along.length() * double(bucket) / double(count);
  };
  Interval range{edge(first) - leeway, edge(end) + leeway};
  if (along.sides.lower == Condition::wall) range.least = std::max(range.least, along.lower);
  if (along.sides.upper == Condition::wall) range.most = std::min(range.most, along.upper);
  if (along.sides.lower == Condition::open && first == 0) range.least = -DBL_MAX;
  if (along.sides.upper == Condition::open && end == count) range.most = DBL_MAX;
  return range;
}

Pen::Pen(const BucketGrid& grid, const Box& buckets, double leeways) {
  for (int k = 0; k < grid.dimensions(); ++k) {
    const BucketGrid::Axis& along = grid.axis(k);
    const auto [least, most] =
        range_of(grid, k, buckets.lo[k], buckets.hi[k], leeways * grid.leeway(k));
    Axis& axis = axes_[k] = {{least, most}, {}, along.lower, along.upper, along.periodic()};
    if (!along.periodic()) continue;

    const Interval domain{along.lower, std::nextafter(along.upper, along.lower)};
    axis.span.most = std::min(most, domain.most);
    if (least >= along.lower && most <= along.upper) continue;
    axis.span = domain;
    axis.gap = least < along.lower ? Interval{most, least + along.length()}
                                   : Interval{most - along.length(), least};
  }
}

} // namespace hpcweave::particle::detail
