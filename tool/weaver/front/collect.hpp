/// The front end's results, as plain values. Nothing after this stage sees the AST.
#pragma once

#include "weaver/front/parse.hpp"
#include "weaver/idle_advice.hpp"
#include "weaver/plan/join_point.hpp"

namespace hpcweave::weaver {

/// The new text of each file that has a class to which a slice is added.
Overrides add_slices(const Parsed& parsed, const Aspects& aspects, IdleAdvice& idle_advice,
                     Diagnostics& diagnostics);

/// Also reports loops that are not safe to run concurrently.
JoinPoints collect_join_points(const Parsed& parsed, const Aspects& aspects,
                               IdleAdvice& idle_advice, Diagnostics& diagnostics);

} // namespace hpcweave::weaver
