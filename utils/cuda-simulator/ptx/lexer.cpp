#include "ptx/lexer.hpp"

#include "machine/error.hpp"

#include <charconv>

namespace hpcweave::simulator {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_in_word(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         c == '%' || c == '.';
}

} // namespace

void refuse(std::string_view why) { throw Error{Result::invalid_ptx, std::string(why)}; }

void refuse(std::string_view why, std::string_view culprit) {
  refuse(std::string(why).append(" '").append(culprit).append("'"));
}

void Lexer::advance(std::size_t characters) {
  const std::string_view passed = rest_.substr(0, characters);
  for (const char c : passed) {
    line_ += c == '\n';
    if (c & 0x80) {
      taken_line_ = line_;
      refuse("PTX must be ASCII, even in comments");
    }
  }
  rest_.remove_prefix(passed.size());
  peeked_ = 0;
}

void Lexer::skip_blanks() {
  for (;;) {
    advance(rest_.find_first_not_of(" \t\r\n"));
    if (rest_.starts_with("//")) {
      advance(rest_.find('\n'));
    } else if (rest_.starts_with("/*")) {
      advance(rest_.find("*/", 2));
      advance(2);
    } else {
      return;
    }
  }
}

std::string_view Lexer::peek() {
  if (peeked_ == 0) {
    skip_blanks();
    while (peeked_ < rest_.size() && is_in_word(rest_[peeked_])) ++peeked_;
    if (peeked_ == 0) peeked_ = 1;
  }
  return rest_.substr(0, peeked_);
}

std::string_view Lexer::take() {
  const std::string_view token = peek();
  if (token.empty()) refuse("the text ends too early");
  taken_line_ = line_;
  advance(token.size());
  return token;
}

bool Lexer::accept(std::string_view token) {
  if (peek() != token) return false;
  take();
  return true;
}

void Lexer::expect(std::string_view token) {
  if (const std::string_view found = take(); found != token)
    refuse(std::string("expected '").append(token).append("', not"), found);
}

bool Lexer::at_number() { return !peek().empty() && (is_digit(peek()[0]) || peek() == "-"); }

Word Lexer::take_number() {
  const bool negative = accept("-");
  const std::string_view token = take();
  std::string_view digits = token;
  int base = token[0] == '0' ? 8 : 10;
  if (token.size() > 2 && token[0] == '0' &&
      std::string_view("xXfFdD").find(token[1]) != std::string_view::npos) {
    base = 16;
    digits.remove_prefix(2);
  }
  if (digits.ends_with('U')) digits.remove_suffix(1);
  Word value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (error != std::errc() || end != digits.end()) refuse("expected a number, not", token);
  return negative ? -value : value;
}

std::string_view Lexer::take_identifier() {
  const std::string_view token = take();
  if (!is_in_word(token[0]) || is_digit(token[0]) || token.find('.') != std::string_view::npos)
    refuse("expected a name, not", token);
  return token;
}

void Lexer::skip_line() {
  if (line_ == taken_line_) advance(rest_.find('\n'));
}

} // namespace hpcweave::simulator
