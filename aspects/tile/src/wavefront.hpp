/// Runs a chain on one column of a block.
///
/// The column is cut into slabs across the grid's last axis, and each slab into tiles. A slab's old
/// values are copied into scratch buffers; then all stages run on each tile in turn, each a little
/// behind the one before it, so that it finds its input in the nearest cache; then finished values
/// are copied out.
#pragma once

#include "cutting.hpp"

namespace hpcweave::tile {

/// Values outside the scratch buffers, in a window whose origin is `box.lo`.
struct Piece {
  Box box;
  Window values;
};

/// Where a track's old values are, and where its new ones go. Either may hold more than a column.
struct Ends {
  std::vector<Piece> from;
  Piece to;
};

/// In seconds of this thread's processor time. While it is taken, every other slab is left uncut,
/// so that both ways meet the same disturbances.
struct Timing {
  struct Work {
    double seconds = 0, cells = 0;
  };
  double loading = 0;
  Work in_tiles, uncut;
};

/// `ends` has an entry for each track. False if a kernel read further than the chain allows for, in
/// which case the new values are incomplete.
bool run_wavefront(const Chain& chain, const Cutting& cutting, const Box& column,
                   std::span<const Ends> ends, Timing* timing = nullptr);

} // namespace hpcweave::tile
