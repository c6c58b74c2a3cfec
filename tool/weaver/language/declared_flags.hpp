/// `#pragma hpcweave cxxflags ...`, and likewise `libs` and `compiler`.
#pragma once

#include "weaver/diagnostics.hpp"

#include <optional>
#include <vector>

namespace hpcweave::weaver {

struct DeclaredFlags {
  std::vector<std::string> cxxflags;
  std::vector<std::string> libs;
  std::vector<std::string> compiler;
};

/// Empty after an error.
std::optional<DeclaredFlags> parse_declared_flags(const std::string& path, const std::string& text,
                                                  Diagnostics& diagnostics);

} // namespace hpcweave::weaver
