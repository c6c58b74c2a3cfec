/// Runs a chain on one column.
///
/// All stages run on each tile of a slab in turn, in scratch buffers. Each stays a little behind
/// the one before it, and so finds its input in the nearest cache. Meanwhile the old values of the
/// next slab are copied in, and the finished values of the last are copied out over its old ones.
#pragma once

#include "cutting.hpp"

namespace hpcweave::tile {

/// Values outside the scratch buffers, in a window whose origin is `box.lo`.
struct Piece {
  Box box;
  Window values;

  Piece part(const Box& of) const {
    const Box common = box & of;
    return {common, common.empty() ? Window{} : values.from(common.lo - box.lo)};
  }
};

/// Where a track's old values are, and where its new ones go.
struct Ends {
  std::vector<Piece> from, to;
  Piece kept; ///< takes a copy of old values, for the next column
};

/// `ends` has an entry for each track. False if a kernel read further than the chain allows for, in
/// which case the new values are incomplete.
bool run_wavefront(const Chain& chain, const Cutting& cutting, const Box& column,
                   std::vector<Ends> ends);

} // namespace hpcweave::tile
