#include "cut_check.hpp"

#include <algorithm>
#include <utility>

namespace hpcweave::particle::detail {
namespace {

constexpr std::size_t sample_size = 1000;

/// Digits beyond these hardly matter, and writers vary in how many of them they keep.
constexpr std::ptrdiff_t enough_digits = 14;

/// The sign and the digits after the 'e' of a number.
std::string_view exponent_of(std::string_view word) {
  const std::size_t e = word.find_first_of("eE");
  return e == word.npos || !to_real(word) ? "" : word.substr(e + 1);
}

/// Those of the mantissa, without leading zeros.
std::ptrdiff_t digits_of(std::string_view word) {
  word = word.substr(0, word.find_first_of("eE"));
  word.remove_prefix(std::min(word.find_first_of("123456789"), word.size()));
  return std::min(enough_digits, std::ssize(word) - std::ranges::count(word, '.'));
}

/// The characters after the point.
std::size_t decimals_of(std::string_view word) {
  const std::size_t point = word.find('.');
  return point == word.npos ? 0 : word.size() - point - 1;
}

} // namespace

void CutCheck::see(const TextLines& lines) {
  const Words& words = lines.words();
  if (std::exchange(width_, words.size()) != width_) above_.clear();
  const std::string_view last = words.back();
  const bool is_open = lines.unterminated() && last.end() == lines.text().end();
  if (is_open && (writer_ == program ? looks_cut(last) : lacks_decimals(last)))
    lines.fail_at(lines.number(), "the file ends without a line break, and ", excerpt(last),
                  " is shorter than the values above it; is the file truncated? If not, add the ",
                  "line break");
  if (above_.size() < sample_size) above_.emplace_back(last);
}

bool CutCheck::looks_cut(std::string_view word) const {
  const auto most_are = [&](auto is_longer) {
    return 2 * std::ranges::count_if(above_, is_longer) > std::ssize(above_);
  };
  const auto continues = [&](std::string_view other) {
    return other.size() > word.size() && other.starts_with(word);
  };
  // C prints an exponent with its sign and at least two digits.
  if (const std::string_view exponent = exponent_of(word); !exponent.empty())
    return exponent.size() == 2 && (exponent[0] == '-' || exponent[0] == '+');
  return word.ends_with('.') || std::ranges::any_of(above_, continues) ||
         most_are([&](std::string_view other) { return !exponent_of(other).empty(); }) ||
         most_are([&](std::string_view other) { return digits_of(other) > digits_of(word); });
}

bool CutCheck::lacks_decimals(std::string_view word) const {
  constexpr std::size_t more_than_typed = 8;
  if (above_.size() < 2 || !to_real(above_.front())) return false;
  const std::size_t usual = decimals_of(above_.front());
  return usual >= more_than_typed && decimals_of(word) < usual &&
         std::ranges::count(above_, usual, decimals_of) == std::ssize(above_);
}

} // namespace hpcweave::particle::detail
