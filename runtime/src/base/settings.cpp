#include <hpcweave/error.hpp>
#include <hpcweave/settings.hpp>

#include <charconv>
#include <cmath>
#include <cstdlib>

namespace hpcweave {

std::optional<std::string> text_setting(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::optional<double> number_setting(const char* name, double least) {
  const auto text = text_setting(name);
  if (!text) return std::nullopt;
  double number = 0;
  const char* end = text->data() + text->size();
  const auto [stop, error] = std::from_chars(text->data(), end, number);
  if (error != std::errc() || stop != end || !std::isfinite(number) || number < least)
    throw Error(name, " is '", *text, "', but must be a number of at least ", least);
  return number;
}

} // namespace hpcweave
