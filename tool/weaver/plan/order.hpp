/// How aspects nest at a join point.
#pragma once

#include "weaver/language/aspects.hpp"

namespace hpcweave::weaver {

/// The aspects 0 to `count` - 1, outermost first: as the `orders` ask, and otherwise as they are.
/// Empty if the orders contradict each other.
std::optional<std::vector<size_t>> nest_aspects(size_t count, llvm::ArrayRef<const Order*> orders);

} // namespace hpcweave::weaver
