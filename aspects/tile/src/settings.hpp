/// What the user may choose in place of the aspect. docs/tile.md describes the variables.
#pragma once

#include <hpcweave/geometry.hpp>

#include <optional>

namespace hpcweave::tile {

struct Settings {
  std::optional<Index> depth;  ///< HPCWEAVE_TILE_DEPTH
  std::optional<Address> tile; ///< HPCWEAVE_TILE_SHAPE
  std::optional<Index> cache;  ///< HPCWEAVE_TILE_CACHE_KIB, in bytes

  Index longest_chain() const { return depth.value_or(64); }
};

/// Throws for a bad value.
const Settings& settings();

} // namespace hpcweave::tile
