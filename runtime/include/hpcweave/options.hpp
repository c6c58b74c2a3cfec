/// `--name value` options.
///
///   Index n = 512;
///   parse_options(argc, argv, {{"n", n, "cells along a side", at_least(1)}});
#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace hpcweave {

/// What an option accepts beyond its type.
struct Constraint {
  enum class Kind { none, at_least, positive, one_of, required };

  Kind kind = Kind::none;
  double least = 0;
  std::vector<std::string> choices;
};

inline Constraint at_least(double least) { return {Constraint::Kind::at_least, least, {}}; }
inline Constraint positive() { return {Constraint::Kind::positive, 0, {}}; }
inline Constraint one_of(std::vector<std::string> choices) {
  return {Constraint::Kind::one_of, 0, std::move(choices)};
}
inline Constraint required() { return {Constraint::Kind::required, 0, {}}; }

/// Binds `--name` to a variable, whose value is the default. A `bool` is a flag without a value.
struct Option {
  using Variable = std::variant<bool*, int*, long*, long long*, double*, std::string*>;

  template <class T>
  Option(std::string_view name, T& variable, std::string_view help,
         const Constraint& constraint = {})
      : Option(Variable(&variable), name, help, constraint) {}
  // These are out of line, so that programs compile more quickly.
  Option(Variable variable, std::string_view name, std::string_view help,
         const Constraint& constraint);
  Option(const Option&);
  Option& operator=(const Option&);
  ~Option();

  std::string name;
  Variable variable;
  std::string help;
  Constraint constraint;
};

/// Sets the variables. Exits with status 0 after `--help`, and with 2 and a message for an unknown
/// name or a bad value.
void parse_options(int argc, const char* const* argv, const std::vector<Option>& options);

} // namespace hpcweave
