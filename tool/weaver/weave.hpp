/// The weaver's entry points: a source file and aspect files in, one woven file out.
///
/// Nothing here names Clang. Errors and warnings go to stderr in Clang's format, and no file is
/// written.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace hpcweave::weaver {

/// Macros that look like functions, and ask what the compiler can do.
inline constexpr std::array feature_test_names{
    "__has_attribute", "__has_builtin", "__has_cpp_attribute", "__has_declspec_attribute",
    "__has_extension", "__has_feature", "__has_warning",       "__is_identifier"};

/// The compiler that will compile the woven file, with the flags that it will have.
struct Compiler {
  /// A `#define` for each macro that it predefines. With none, the program sees Clang's.
  std::vector<std::string> definitions;
  /// Those of `feature_test_names` that it has.
  std::vector<std::string> feature_tests;
  /// The value of one, as in "__has_builtin(__builtin_trap)".
  std::function<unsigned long(const std::string&)> evaluate;
  /// The folders of its standard library and of its private headers.
  std::vector<std::string> own_folders;
};

struct WeaveRequest {
  std::string source;
  /// For Clang's driver: -I, -D, -std and the like, with those that the aspects declare. The
  /// weaver adds -resource-dir (unless it is here), -w and -D__HPCWEAVE__. Woven code includes
  /// <hpcweave/weaving/...>, which only the real compiler has to find.
  std::vector<std::string> parser_flags;
  Compiler compiler;
  /// Paths, outermost aspect first.
  std::vector<std::string> aspect_files;
  /// Whole lines that open the output, as they are.
  std::string prologue;
  bool list_join_points = false;
  /// Advice that matches nothing is reported at the link. With this it also is at once, if the
  /// source looks like a whole program.
  bool warns_of_idle_advice = false;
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

/// What to compile after a C or C++ source that is not woven, so that kernels may call into it.
/// Empty if Clang cannot read it; the link-time check then refuses the calls that lead there.
std::string summary_of_plain_unit(const WeaveRequest& request);

/// The arguments of `#pragma hpcweave cxxflags` and `#pragma hpcweave libs`.
struct DeclaredFlags {
  std::vector<std::string> cxxflags;
  std::vector<std::string> libs;
};

/// Reads one aspect file's flags without preprocessing it. Empty after an error.
std::optional<DeclaredFlags> read_declared_flags(const std::string& aspect_file);

} // namespace hpcweave::weaver
