/// One copy from a Data block into memory that the reading block names.
#pragma once

#include <hpcweave/block.hpp>

#include <cstdint>
#include <vector>

namespace hpcweave {

/// Either a box of the source, or single elements picked from it.
struct Transfer {
  BlockId source = 0;
  Box from;                         ///< counted from the source's first element
  Address to;                       ///< where the first element lands in the reader's window
  Address direction = ones;         ///< -1 on the axes along which a box lands reversed
  std::vector<std::uint32_t> picks; ///< in place of `from`: offsets among the source's elements
  std::vector<std::uint32_t>
      places; ///< how far along x from `to` each pick lands; empty for 0, 1...

  static Transfer box(BlockId source, const Box& from, Address to, Address direction = ones) {
    return {source, from, to, direction, {}, {}};
  }
  static Transfer list(BlockId source, std::vector<std::uint32_t> picks, Index to,
                       std::vector<std::uint32_t> places = {}) {
    return {source, {}, {to, 0, 0}, ones, std::move(picks), std::move(places)};
  }

  Index size() const { return picks.empty() ? from.volume() : Index(picks.size()); }
};

/// Which transfers to run, by the task that holds their source.
enum class Sources { all, local, remote };

} // namespace hpcweave
