/// The weaver's entry points: a source file and aspect files in, one woven file out.
///
/// Nothing here names Clang. Errors and warnings go to stderr in Clang's format, and no file is
/// written.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace hpcweave::weaver {

struct WeaveRequest {
  std::string source;
  /// For Clang's driver: -I, -D, -std and the like, with those that the aspects declare. The
  /// weaver adds -resource-dir (unless it is here), -w and -D__HPCWEAVE__. Woven code includes
  /// <hpcweave/weaving/...>, which only the real compiler has to find.
  std::vector<std::string> parser_flags;
  /// Paths, outermost aspect first.
  std::vector<std::string> aspect_files;
  /// Whole lines that open the output, as they are.
  std::string prologue;
  bool list_join_points = false;
};

struct WeaveResult {
  bool ok = false;
  std::string text;
  /// What matched, where and in which order, if the request asked for it.
  std::string join_point_list;
  /// The source, then the aspect files and non-system headers that it read, each once.
  std::vector<std::string> files_read;
  /// The aspects that are not abstract, in the order of their definitions.
  std::vector<std::string> aspect_names;
};

WeaveResult weave(const WeaveRequest& request);

/// The arguments of `#pragma hpcweave cxxflags` and `#pragma hpcweave libs`.
struct DeclaredFlags {
  std::vector<std::string> cxxflags;
  std::vector<std::string> libs;
};

/// Reads one aspect file's flags without preprocessing it. Empty after an error.
std::optional<DeclaredFlags> read_declared_flags(const std::string& aspect_file);

} // namespace hpcweave::weaver
