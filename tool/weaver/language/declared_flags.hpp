/// `#pragma hpcweave cxxflags ...` and `#pragma hpcweave libs ...`.
#pragma once

#include "weaver/diagnostics.hpp"

#include <optional>
#include <vector>

namespace hpcweave::weaver {

struct DeclaredFlags {
  std::vector<std::string> cxxflags;
  std::vector<std::string> libs;
};

/// Empty after an error.
std::optional<DeclaredFlags> parse_declared_flags(const std::string& path, const std::string& text,
                                                  Diagnostics& diagnostics);

} // namespace hpcweave::weaver
