/// What the weaver's parser must be told of the real compiler, which is asked for it.
#pragma once

#include "compiler_arguments.hpp"
#include "weaver/weave.hpp"

namespace hpcweave::driver {

/// Sets the request's `compiler`, and adds its target and its own header folders to the parser's
/// flags.
void describe_compiler(const Words& compiler, const Words& cxxflags,
                       const CompilerArguments& arguments, bool is_c,
                       weaver::WeaveRequest& request);

} // namespace hpcweave::driver
