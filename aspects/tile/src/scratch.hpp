/// The buffers of a chain's tracks on one column. They hold a slab and what trails it, and slide
/// along the last axis.
#pragma once

#include "cutting.hpp"

namespace hpcweave::tile {

/// A thread has one at a time.
class Scratch {
public:
  /// `box` has all addresses that are read or written.
  Scratch(const Chain& chain, const Cutting& cutting, const Box& box);

  /// Its origin is address zero.
  const Window& operator[](std::size_t buffer) const { return windows_[buffer]; }
  /// Makes room for `slab`, and keeps what trails it.
  void advance(const Box& slab);

private:
  struct Place {
    std::size_t buffer, ring;
    Index offset;   ///< in the ring, at first
    Address oldest; ///< the address that lies there
  };

  int axis_;
  Index start_;
  std::vector<Window> windows_;
  std::vector<Place> places_;
};

} // namespace hpcweave::tile
