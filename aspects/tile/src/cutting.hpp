/// How a chain's blocks are cut to fit the caches, and what running it so would gain.
#pragma once

#include "chain.hpp"

namespace hpcweave::tile {

/// Sizes in bytes.
struct Caches {
  Index first = 0;
  Index near = 0, far = 0; ///< for scratch buffers: within the second cache, and with the third
};

/// A block is cut into *columns* along the grid's last axis, which run one after the other.
struct Cutting {
  /// The widest columns whose scratch buffers fit `room` bytes, and tiles that fit the first cache.
  Cutting(const Chain& chain, Index first_cache, Index room);

  /// Columns that fit the near cache, unless those that fit the far one spare much work.
  static Cutting choose(const Chain& chain, const Caches& caches);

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
