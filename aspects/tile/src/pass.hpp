/// Runs a chain on the whole grid: one deep exchange, and then one step of the Env.
#pragma once

#include "cutting.hpp"

namespace hpcweave::tile {

enum class PassResult {
  done,
  no_room, ///< for the copies that it needs
  failed,  ///< a kernel threw, or read further than it had before
};

/// Collective. Unless it is done, nothing has changed.
PassResult run_pass(const Chain& chain, const Cutting& cutting, const Shares& shares);

} // namespace hpcweave::tile
