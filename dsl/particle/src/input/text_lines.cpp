#include "text_lines.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

namespace hpcweave::particle::detail {
namespace {

constexpr std::size_t longest_line = 1 << 20;

template <class Number> std::optional<Number> parse(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
  return value;
}

bool is_blank(char c) { return c == ' ' || c == '\t'; }

void append_words(Words& words, std::string_view text, auto separates) {
  for (auto at = text.begin(); (at = std::find_if_not(at, text.end(), separates)) != text.end();) {
    const auto end = std::find_if(at, text.end(), separates);
    words.emplace_back(at, end);
    at = end;
  }
}

} // namespace

Words split(std::string_view text, std::string_view separators) {
  Words words;
  append_words(words, text,
               [&](char c) { return is_blank(c) || separators.find(c) != std::string_view::npos; });
  return words;
}

std::string joined(WordSpan words) {
  std::string text;
  for (const std::string_view word : words) text.append(text.empty() ? "" : " ").append(word);
  return text;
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

std::optional<double> to_real(std::string_view word) {
  if (const auto value = parse<double>(word)) return value;
  // Fortran writes 1.5D+00.
  std::string text = lower_case(word);
  std::ranges::replace(text, 'd', 'e');
  return parse<double>(text);
}

std::optional<std::int64_t> to_integer(std::string_view word) { return parse<std::int64_t>(word); }

TextLines::TextLines(std::istream& input, std::string name)
    : input_(input), name_(std::move(name)), buffer_(longest_line + 1) {}

bool TextLines::next() {
  words_.clear();
  if (!recall() && !fetch()) return false;
  const std::size_t hash = has_comments_ ? text_.find('#') : std::string_view::npos;
  comment_ = hash == std::string_view::npos ? "" : text_.substr(hash + 1);
  append_words(words_, text_.substr(0, hash), [](char c) { return is_blank(c); });
  return true;
}

bool TextLines::next_with_words() {
  while (next())
    if (!words_.empty()) return true;
  return false;
}

void TextLines::join_quoted() {
  for (auto first = words_.begin(); first != words_.end(); ++first) {
    if (!first->starts_with('"')) continue;
    const char* start = first->data() + 1;
    const auto last = std::find_if(first, words_.end(), [&](std::string_view word) {
      return word.ends_with('"') && &word.back() > start;
    });
    if (last == words_.end()) return;
    *first = {start, &last->back()};
    words_.erase(first + 1, last + 1);
  }
}

void TextLines::mark() {
  kept_.erase(0, std::exchange(recalled_, 0));
  mark_line_ = number_;
}

void TextLines::rewind() {
  number_ = *std::exchange(mark_line_, std::nullopt);
  recalled_ = 0;
}

bool TextLines::recall() {
  if (recalled_ == kept_.size()) return false;
  const std::size_t end = kept_.find('\n', recalled_);
  text_ = std::string_view(kept_).substr(recalled_, end - recalled_);
  recalled_ = end + 1;
  ++number_;
  return true;
}

bool TextLines::fetch() {
  input_.getline(buffer_.data(), std::streamsize(buffer_.size()));
  if (input_.gcount() == 0) return false;
  ++number_;
  if (input_.eof()) unterminated_line_ = number_;
  text_ = {buffer_.data(), std::size_t(input_.gcount()) - (input_.good() ? 1 : 0)};
  if (number_ == 1 && text_.starts_with("\xEF\xBB\xBF")) text_.remove_prefix(3);
  while (text_.ends_with('\r')) text_.remove_suffix(1);

  if (text_.find('\0') != std::string_view::npos)
    fail_at(number_, "this is not plain text or gzip; unpack it if it is compressed otherwise, or "
                     "save it as UTF-8 if it is UTF-16");
  if (text_.find('\r') != std::string_view::npos)
    fail_at(number_, "lines end in a lone carriage return; save the file with LF or CRLF endings");
  if (input_.fail()) fail_at(number_, "the line is longer than ", longest_line, " bytes");
  if (mark_line_) recalled_ = kept_.append(text_).append("\n").size();
  return true;
}

double TextLines::real(std::string_view word, std::string_view what) const {
  const auto value = to_real(word);
  if (!value || !std::isfinite(*value))
    fail(what, " is ", excerpt(word), ", which is not a finite number like -1.5 or 2e-3");
  return *value;
}

Vec3 TextLines::vector(WordSpan words, std::string_view what) const {
  return Vec3::from([&](int axis) { return real(words[axis], what); });
}

std::int64_t TextLines::integer(std::string_view word, std::string_view what, std::int64_t least,
                                std::int64_t most) const {
  const auto value = to_integer(word);
  if (!value || *value < least || *value > most)
    fail(what, " is ", excerpt(word), ", which is not a whole number from ", least, " to ",
         most == largest ? "2^62" : std::to_string(most));
  return *value;
}

bool TextLines::logical(std::string_view word) const {
  const std::string text = lower_case(word);
  if (text == "t" || text == "true" || text == "1") return true;
  if (text == "f" || text == "false" || text == "0") return false;
  fail(excerpt(word), " is neither T nor F");
}

} // namespace hpcweave::particle::detail
