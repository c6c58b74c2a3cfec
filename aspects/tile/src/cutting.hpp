/// How a chain's blocks are cut to fit the caches, and what running it so would gain.
#pragma once

#include "chain.hpp"

namespace hpcweave::tile {

/// Sizes in bytes. The second includes a share of the third.
struct Caches {
  Index first = 0, second = 0;
};

/// A block is cut into *columns* along the grid's last axis, which run one after the other.
struct Cutting {
  /// The widest columns whose scratch buffers fit the second cache, and tiles that fit the first.
  Cutting(const Chain& chain, const Caches& caches);

  /// Makes each slab one tile, which spares calls but works from the second cache.
  void leave_slabs_uncut(const Chain& chain);

  /// Those of the cells of `block` that any field of the chain has.
  std::vector<Box> columns(const Chain& chain, const Block& block) const;
  /// The speed over that of plain steps, if the kernels' arithmetic for one cell takes as long as
  /// loading `work` bytes from memory.
  double gain(double work) const;
  /// Likewise for kernels that are as light as a small stencil.
  double best_gain() const;

  Address column; ///< the largest
  Address tile;
  Address scratch; ///< the cells that each buffer holds

  /// For each cell of a column.
  double redundancy = 0; ///< how many times it is computed
  double loaded = 0, saved = 0;
  double streamed = 0; ///< bytes, like those two, that plain steps move
};

} // namespace hpcweave::tile
