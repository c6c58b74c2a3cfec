/// `#pragma hpcweave cxxflags ...` and `#pragma hpcweave libs ...`.
#pragma once

#include "weaver/diagnostics.hpp"
#include "weaver/weave.hpp"

namespace hpcweave::weaver {

/// Empty after an error.
std::optional<DeclaredFlags> parse_declared_flags(const std::string& path, const std::string& text,
                                                  Diagnostics& diagnostics);

} // namespace hpcweave::weaver
