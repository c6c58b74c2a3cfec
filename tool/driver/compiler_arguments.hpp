/// What each argument of a g++ or clang++ command line is for. A flag that is not known here is
/// kept as it is, for the real compiler alone.
#pragma once

#include "words.hpp"

namespace hpcweave::driver {

enum class Role {
  general,    ///< For every run of the real compiler.
  parse,      ///< Also changes what the source means, so the weaver's parser needs it.
  link,       ///< Unused by a run that does not link.
  dependency, ///< -MD and what goes with it.
  stage,      ///< -c, -S, -E and others that stop before linking.
  output,     ///< -o
  source,     ///< A file to compile, in any language.
  object,     ///< A file for the linker.
};

struct Argument {
  Role role;
  /// The flag in its short spelling, or empty for a file or an unknown flag.
  std::string flag;
  /// The flag's value, or the file's path.
  std::string value;
  /// As the compiler is to get them.
  Words words;
  /// The -x that applies to a file, if any.
  std::string language = "none";

  bool is_file() const { return role == Role::source || role == Role::object; }
  bool is_cxx_source() const;
  /// A C++ compiler takes a .c file for C++.
  bool is_c_source() const;
  bool is_preprocessed_cxx() const;
};

class CompilerArguments {
public:
  /// `words` hold neither the compiler's name nor response files.
  explicit CompilerArguments(const Words& words);

  /// `flags` stand after all the others.
  void append(const Words& flags);

  auto begin() const { return arguments_.begin(); }
  auto end() const { return arguments_.end(); }

  /// The last use of a flag, or null.
  const Argument* find(std::string_view flag) const;
  std::vector<const Argument*> with_role(Role role) const;

  bool lists_dependencies_only() const { return find("-M") || find("-MM"); }
  bool preprocesses_only() const { return find("-E") || lists_dependencies_only(); }
  bool links() const;

private:
  std::vector<Argument> arguments_;
};

/// Whether a compiler would take `path` for a source, an object or a library by its name.
bool has_input_suffix(std::string_view path);

} // namespace hpcweave::driver
