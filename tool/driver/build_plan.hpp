/// Turns one call of the wrapper into runs of the real compiler. Nothing here touches a file.
#pragma once

#include "compiler_arguments.hpp"
#include "installation.hpp"

#include <filesystem>

namespace hpcweave::driver {

struct Build {
  Words compiler;
  Words aspect_files;
  BuildFlags flags;
  CompilerArguments arguments;
  /// The sources belong to a library that knows nothing of hpcweave, and keep their own flags.
  bool is_summary_only = false;
  /// For some sources, by name, a header that the compiler is to read first.
  std::map<std::string, std::string> preludes{};
};

/// The sources whose woven text is compiled in their place.
std::vector<const Argument*> sources_to_weave(const Build& build);

/// The sources that are compiled as they are, but with a summary for the link-time check.
std::vector<const Argument*> sources_to_summarise(const Build& build);

/// Where the plan expects the woven or summarised text of `source`. The file keeps its name, from
/// which the compiler derives those of its outputs.
std::filesystem::path woven_path(const Build& build, const Argument& source,
                                 const std::filesystem::path& scratch);

/// The files that the compiler makes, if it gets as far as machine code.
Words binary_outputs(const CompilerArguments& arguments);

/// The arguments of each run, in order.
std::vector<Words> plan_compiler_runs(const Build& build, const std::filesystem::path& scratch);

/// The arguments of a run that reads `source` as the build does, but lacks a stage and an output.
Words plan_side_run(const Build& build, const Argument& source,
                    const std::filesystem::path& scratch);

} // namespace hpcweave::driver
