/// The memory that a wavefront will next load or save, handed out in shares to the sweeps before
/// that. They prefetch it, so that its traffic hides behind their arithmetic.
#pragma once

#include "wavefront.hpp"

namespace hpcweave::tile {

class Lookahead {
public:
  /// Starts over, to hand out all that is added while `cells` cells are computed.
  void restart(Index cells);
  /// Adds what `piece` holds of `box`, unless its rows are short beside the gaps between them.
  void add(const Piece& piece, const Box& box);
  /// The share of a sweep over `cells` cells.
  ByteView take(Index cells);

private:
  std::vector<ByteView> stretches_;
  double cells_ = 1, bytes_per_cell_ = 0;
};

} // namespace hpcweave::tile
