/// The order of a graph's blocks. A task gets consecutive blocks, so this decides its border.
#pragma once

#include <hpcweave/usgrid/detail/ordering.hpp>

namespace hpcweave::usgrid::detail {

/// The block of each vertex, where each stretch of `length` vertices in `order` makes one. Blocks
/// are numbered by halving the graph across few edges, again and again, so that any number of
/// consecutive ones is compact.
std::vector<Id> blocks_by_bisection(const Rows& graph, std::span<const Id> order, Id length);

} // namespace hpcweave::usgrid::detail
