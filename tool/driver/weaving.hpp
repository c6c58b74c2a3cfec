/// Weaves a source as a given compiler, with given flags, would read it.
#pragma once

#include "compiler_arguments.hpp"
#include "weaver/weave.hpp"

namespace hpcweave::driver {

/// A request that lacks only its source. The parser gets those of `cxxflags` and `arguments` that
/// bear on parsing, and the macros and header folders that `compiler` has of its own accord.
weaver::WeaveRequest weave_request(const Words& aspect_files, const Words& compiler,
                                   const Words& cxxflags, const CompilerArguments& arguments,
                                   bool is_c = false);

/// The text of a source that is not to be woven, followed by its summary for the link-time check.
std::string summarised_text(const Argument& source, const Words& compiler, const Words& cxxflags,
                            const CompilerArguments& arguments);

/// Fails if `output` is one of `inputs` under any name.
void refuse_to_overwrite(const std::string& output, const Words& inputs);

/// A regular file is replaced whole or not at all. "-" is the standard output.
void write_file(const std::string& path, const std::string& text);

} // namespace hpcweave::driver
