/// The grid that particles lie over, if there is one. Their blocks then stay on the ranks of the
/// cells under them.
#pragma once

#include <hpcweave/particle/detail/bucket_grid.hpp>

namespace hpcweave::particle::detail {

struct Underlay {
  /// For particles without a cutoff, whose buckets are the cells, each of the grid's blocks is cut
  /// into some of theirs.
  Cuts cuts(const BucketGrid& buckets) const;
  /// Sends the first bucket of a block to a cell under the block.
  dsl::IndexMap map(const BucketGrid& buckets) const;

  std::shared_ptr<Env> env; ///< null if there is no grid
  Address cells;            ///< which just fill the domain
};

/// What `coupling::over` returns.
template <int D> struct DomainOverGrid {
  Domain<D> domain;
  Underlay underlay;
};

} // namespace hpcweave::particle::detail
