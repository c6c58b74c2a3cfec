#include "text_lines.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace hpcweave::particle::detail {
namespace {

constexpr std::size_t longest_line = 1 << 16;

template <class Number> std::optional<Number> parse(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
  return value;
}

} // namespace

Words split(std::string_view text, std::string_view separators) {
  const auto separates = [&](char c) {
    return c == ' ' || c == '\t' || separators.find(c) != std::string_view::npos;
  };
  Words words;
  for (auto at = text.begin(); (at = std::find_if_not(at, text.end(), separates)) != text.end();) {
    const auto end = std::find_if(at, text.end(), separates);
    words.emplace_back(at, end);
    at = end;
  }
  return words;
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result)
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  return result;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string result = "'";
  return result.append(text.substr(0, longest)).append(text.size() > longest ? "...'" : "'");
}

TextLines::TextLines(std::istream& input, std::string name)
    : input_(input), name_(std::move(name)), buffer_(longest_line + 1) {}

bool TextLines::next() {
  input_.getline(buffer_.data(), std::streamsize(buffer_.size()));
  if (input_.bad()) fail_at(number_ + 1, "the file cannot be read");
  if (input_.gcount() == 0) return false;
  ++number_;
  unterminated_ = input_.eof();
  text_ = {buffer_.data(), std::size_t(input_.gcount()) - (input_.good() ? 1 : 0)};
  if (number_ == 1 && text_.starts_with("\xEF\xBB\xBF")) text_.remove_prefix(3);
  while (text_.ends_with('\r')) text_.remove_suffix(1);

  if (text_.find('\0') != std::string_view::npos)
    fail_at(number_, "this is not plain text; unpack it if it is compressed, or save it as UTF-8 "
                     "if it is UTF-16");
  if (text_.find('\r') != std::string_view::npos)
    fail_at(number_, "lines end in a lone carriage return; save the file with LF or CRLF endings");
  if (input_.fail()) fail_at(number_, "the line is longer than ", longest_line, " bytes");
  return true;
}

double TextLines::real(std::string_view word, std::string_view what) const {
  const auto value = parse<double>(word);
  if (!value || !std::isfinite(*value))
    fail(what, " is ", excerpt(word), ", which is not a finite number like -1.5 or 2e-3");
  return *value;
}

Vec3 TextLines::vector(std::span<const std::string_view> words, std::string_view what) const {
  return Vec3::from([&](int axis) { return real(words[axis], what); });
}

std::int64_t TextLines::integer(std::string_view word, std::string_view what, std::int64_t least,
                                std::int64_t most) const {
  const auto value = parse<std::int64_t>(word);
  if (!value || *value < least || *value > most)
    fail(what, " is ", excerpt(word), ", which is not a whole number from ", least, " to ",
         most == largest ? "2^62" : std::to_string(most));
  return *value;
}

Id IdIndex::add(const TextLines& lines, std::string_view word) {
  const Id id = lines.integer(word, "the id", 0);
  const auto [place, is_new] = places_.try_emplace(id, Place{places_.size(), lines.number()});
  if (!is_new) lines.fail("id ", id, " is repeated; it is also on line ", place->second.line);
  return id;
}

std::optional<std::size_t> IdIndex::find(Id id) const {
  const auto place = places_.find(id);
  if (place == places_.end()) return std::nullopt;
  return place->second.index;
}

} // namespace hpcweave::particle::detail
