/// A box that one thread takes through a whole chain, column by column and in place.
///
/// Its neighbours change their values meanwhile, so it first copies those that it needs of them:
/// its *frame*. Likewise each column keeps a copy of the old values that the next one needs.
#pragma once

#include "wavefront.hpp"

#include <hpcweave/dsl/transfer.hpp>

namespace hpcweave::tile {

/// What `region` needs of `track` beyond itself. Each transfer lands at its own addresses, which
/// run on beyond the grid where it wraps.
std::vector<Transfer> frame_of(const Chain& chain, const Track& track, const Box& region);

class Region {
public:
  Region(const Chain& chain, const Box& box) : chain_(&chain), box_(box) {}

  /// For each track in turn, before any region runs. Takes the front of `sources`, which has a
  /// window for each transfer of the frame. Throws if there is no memory for the copies.
  void add_frame(std::span<const Window>& sources);
  /// In a step that writes the chain's fields. False as for `run_wavefront`.
  bool run(const Cutting& cutting);

private:
  struct Frame {
    std::vector<Piece> pieces;
    Chunk copies;
    Piece kept; ///< for a column that starts at zero
  };

  bool is_read_in_time(const Transfer& transfer) const;
  Ends whole_ends(std::size_t track) const;
  Ends ends_on(const Box& column, std::size_t track, const Ends& whole) const;

  const Chain* chain_;
  Box box_;
  std::vector<Frame> frames_;
};

} // namespace hpcweave::tile
