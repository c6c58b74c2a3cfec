/// Turns join points into edits that call <hpcweave/weaving.hpp>, and those into the woven file.
#pragma once

#include "weaver/plan/join_point.hpp"

namespace hpcweave::weaver {

std::string render(const Unit& unit, const Aspects& aspects, const JoinPoints& found,
                   Diagnostics& diagnostics);

} // namespace hpcweave::weaver
