/// Precompiles the standard headers that hpcweave's own include, for the weaver and for g++.
///
/// They are read before the source. That means the same only if the source opens by including
/// hpcweave's headers, so no other source gets them.
#pragma once

#include "compiler_arguments.hpp"
#include "weaver/request.hpp"

#include <optional>

namespace hpcweave::driver {

/// `request`, which has its source, with those headers if the cache has them.
weaver::WeaveRequest with_precompiled_headers(weaver::WeaveRequest request);

/// A header for `-include`. The order of declarations sways g++'s optimiser, so it is given whether
/// or not it has been precompiled, and the same command always makes the same object.
struct Prelude {
  std::string text;
  std::optional<std::string> precompiled;

  /// g++ reads the text if it cannot use the precompiled form.
  void write_to(const std::string& path) const;
};

/// None unless `compiler` is g++, and its flags are known to leave a precompiled header harmless.
std::optional<Prelude> prelude_for(const std::string& source, const Words& compiler,
                                   const Words& cxxflags, const CompilerArguments& arguments);

} // namespace hpcweave::driver
