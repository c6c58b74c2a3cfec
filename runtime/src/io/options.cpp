#include <hpcweave/options.hpp>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <charconv>
#include <cmath>
#include <cstdlib>
#include <sstream>

namespace hpcweave {
namespace {

template <class T> std::string spelled(const T& value) {
  std::ostringstream text;
  text << value;
  return text.str();
}

/// Stricter than CLI11's own conversion, which takes 010 for eight and saturates on overflow.
template <class T> T to_number(const Option& option, const std::string& text) {
  const auto refuse = [&](const std::string& reason) {
    throw CLI::ValidationError("--" + option.name, "'" + text + "' is " + reason);
  };
  T number{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data() + text.starts_with('+'), end, number);
  if (error == std::errc::result_out_of_range) refuse("out of range");
  if (error != std::errc() || stop != end || !std::isfinite(number))
    refuse(std::is_integral_v<T> ? "not a whole number" : "not a number");
  const Constraint& constraint = option.constraint;
  if (constraint.kind == Constraint::Kind::at_least && number < constraint.least)
    refuse("less than " + spelled(constraint.least));
  if (constraint.kind == Constraint::Kind::positive && number <= 0) refuse("not positive");
  return number;
}

template <class T> CLI::Option* bind(CLI::App& app, const Option& option, T& variable) {
  const std::string name = "--" + option.name;
  if constexpr (std::is_same_v<T, bool>) {
    return app.add_flag_callback(name, [&variable] { variable = true; }, option.help);
  } else {
    const auto assign = [&](const std::string& text) {
      if constexpr (std::is_arithmetic_v<T>)
        variable = to_number<T>(option, text);
      else
        variable = text;
    };
    return app.add_option_function<std::string>(name, assign, option.help)
        ->type_name(std::is_integral_v<T>     ? "INTEGER"
                    : std::is_arithmetic_v<T> ? "NUMBER"
                                              : "TEXT")
        ->default_str(option.constraint.kind == Constraint::Kind::required ? ""
                                                                           : spelled(variable));
  }
}

} // namespace

Option::Option(Variable variable, std::string_view name, std::string_view help,
               const Constraint& constraint)
    : name(name), variable(variable), help(help), constraint(constraint) {}
Option::Option(const Option&) = default;
Option& Option::operator=(const Option&) = default;
Option::~Option() = default;

void parse_options(int argc, const char* const* argv, const std::vector<Option>& options) {
  CLI::App app;
  for (const Option& option : options) {
    CLI::Option* bound =
        std::visit([&](auto* variable) { return bind(app, option, *variable); }, option.variable);
    if (option.constraint.kind == Constraint::Kind::required) bound->required();
    if (option.constraint.kind == Constraint::Kind::one_of)
      bound->check(CLI::IsMember(option.constraint.choices));
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::exit(app.exit(error) == 0 ? 0 : 2);
  }
}

} // namespace hpcweave
