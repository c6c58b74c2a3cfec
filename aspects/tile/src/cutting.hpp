/// How a thread's share of the grid is cut, so that a chain's scratch buffers fit a cache.
///
/// A share is cut along x into *regions*, which only three dimensions need. A region is cut into
/// *columns* across the axis before the last, a column into *slabs* across the last, and a slab
/// into *tiles*.
#pragma once

#include "chain.hpp"
#include "shares.hpp"

namespace hpcweave::tile {

struct Cutting {
  /// The cheapest whose columns fit `cache` bytes.
  Cutting(const Chain& chain, const Shares& shares, Index cache);

  std::vector<Box> regions(const Chain& chain, const Share& share) const;
  std::vector<Box> columns(const Chain& chain, const Box& region) const;

  Address column; ///< the largest, but for rounding
  Address tile;
  /// A guess at the chain's time over that of plain steps, if its kernels are light.
  double cost = std::numeric_limits<double>::infinity();
};

/// The size of the fewest equal parts of `extent` that are no larger than `most`.
constexpr Index evened(Index extent, Index most) {
  return (extent - 1) / ((extent - 1) / most + 1) + 1;
}

/// The bytes that plain steps would move for each cell.
Index streamed_bytes(const Job& job);

} // namespace hpcweave::tile
