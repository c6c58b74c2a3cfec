/// What the runtime needs to know of a unit's exceptions: whether it catches any, and the layouts
/// of those that it throws.
#pragma once

#include "weaver/front/walk.hpp"
#include "weaver/plan/join_point.hpp"

namespace hpcweave::weaver {

/// Leaves out hpcweave's own code, and the types whose values cannot leave their process.
Exceptions find_exceptions(const Source& source, const Program& program);

} // namespace hpcweave::weaver
