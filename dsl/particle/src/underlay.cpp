#include <hpcweave/particle/detail/underlay.hpp>

#include <set>

namespace hpcweave::particle::detail {

Cuts Underlay::cuts(const BucketGrid& buckets) const {
  if (!env || buckets.has_pairs()) return buckets.cuts();
  Cuts cuts;
  for (int axis = 0; axis < 3; ++axis) {
    std::set<Index> ends{cells[axis]};
    for (BlockId id = 0; id < env->block_count(); ++id) ends.insert(env->block(id).box.lo[axis]);
    cuts[axis] = {0};
    for (const Index end : ends) {
      const Index first = cuts[axis].back(), length = end - first;
      const Index parts = (length + buckets.block_side() - 1) / buckets.block_side();
      for (Index i = 1; i <= parts; ++i) cuts[axis].push_back(first + i * length / parts);
    }
  }
  return cuts;
}

dsl::IndexMap Underlay::map(const BucketGrid& buckets) const {
  dsl::IndexMap map;
  if (!buckets.has_pairs()) return map;
  for (int axis = 0; axis < buckets.dimensions(); ++axis) {
    const Index count = buckets.counts()[axis];
    const Index unit = std::max(count, cells[axis]) / dsl::IndexMap::greatest_factor + 1;
    map.times[axis] = std::max<Index>(cells[axis] / unit, 1);
    map.over[axis] = std::max<Index>(count / unit, 1);
    map.plus[axis] = std::min(buckets.block_side(), count) * map.times[axis] / 2; // to its middle
  }
  return map;
}

} // namespace hpcweave::particle::detail
