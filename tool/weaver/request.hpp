/// What the weaver is asked to weave, and for which compiler.
#pragma once

#include <array>
#include <functional>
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
  /// The folder of the aspects that come with hpcweave, in which no mistake is looked for.
  std::string shipped_aspects;
  /// Whole lines that open the output, as they are.
  std::string prologue;
  bool list_join_points = false;
  /// Advice that matches nothing is reported at the link. With this it also is at once, if the
  /// source looks like a whole program.
  bool warns_of_idle_advice = false;
};

} // namespace hpcweave::weaver
