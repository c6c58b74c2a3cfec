/// Writes a unit's Digests as C++.
#pragma once

#include "weaver/plan/digests.hpp"

namespace hpcweave::weaver {

/// It goes before the user's code, and so before their macros.
std::string layout_tables(const Digests& digests);
/// It goes last, where every name is known.
std::string listings(const Digests& digests);

} // namespace hpcweave::weaver
