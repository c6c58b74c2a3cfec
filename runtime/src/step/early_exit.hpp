/// What is known of loops over blocks that are left before their end.
#pragma once

#include <hpcweave/block.hpp>

#include <optional>

namespace hpcweave::detail {

inline constinit bool is_early_exit_linked = false;
/// The block that an exception has just taken this thread out of.
inline constinit thread_local std::optional<BlockId> left_block;

} // namespace hpcweave::detail
