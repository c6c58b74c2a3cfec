/// The weaver's entry points: a source file and aspect files in, one woven file out.
///
/// Nothing here names Clang. Errors and warnings go to stderr in Clang's format, and no file is
/// written.
#pragma once

#include "weaver/language/declared_flags.hpp"
#include "weaver/request.hpp"

namespace hpcweave::weaver {

struct WeaveResult {
  bool ok = false;
  std::string text;
  /// What matched, where and in which order, if the request asked for it.
  std::string join_point_list;
  /// The source, then the aspect files and non-system headers that it read, each once.
  std::vector<std::string> files_read;
  /// The aspects that are not abstract, in the order of their definitions.
  std::vector<std::string> aspect_names;
  /// Parses `text` for the mistakes that show only where advice meets a join point, and returns our
  /// messages for them. Null if none of the aspects is the user's own.
  std::function<std::string()> find_mistakes;
};

WeaveResult weave(const WeaveRequest& request);

/// What to compile after a C or C++ source that is not woven, so that kernels may call into it.
/// Empty if Clang cannot read it; the link-time check then refuses the calls that lead there.
std::string summary_of_plain_unit(const WeaveRequest& request);

/// Reads one aspect file's flags without preprocessing it. Empty after an error.
std::optional<DeclaredFlags> read_declared_flags(const std::string& aspect_file);

} // namespace hpcweave::weaver
