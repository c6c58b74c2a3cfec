/// Turns join points into edits that call <hpcweave/weaving.hpp>, and those into the woven file.
#pragma once

#include "weaver/mistakes.hpp"
#include "weaver/plan/join_point.hpp"

namespace hpcweave::weaver {

struct Rendering {
  std::string text;
  SiteOrigins sites;
};

Rendering render(const Unit& unit, const Aspects& aspects, const JoinPoints& found,
                 Diagnostics& diagnostics);

} // namespace hpcweave::weaver
