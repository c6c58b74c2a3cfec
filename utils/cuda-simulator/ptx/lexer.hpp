/// Splits PTX into tokens. A word keeps its dots, so `ld.global.f64` and `%tid.x` are one each.
#pragma once

#include "machine/program.hpp"

#include <string_view>

namespace hpcweave::simulator {

/// Refuses the module. The parser adds the line.
[[noreturn]] void refuse(std::string_view why);
/// Refuses the module with "WHY 'CULPRIT'".
[[noreturn]] void refuse(std::string_view why, std::string_view culprit);

class Lexer {
public:
  explicit Lexer(std::string_view text) : rest_(text) {}

  /// Empty at the end of the text.
  std::string_view peek();
  std::string_view take();
  /// Takes the next token if it is `token`.
  bool accept(std::string_view token);
  void expect(std::string_view token);

  bool at_number();
  /// An integer, perhaps negative, or the bits of a `0f` or `0d` literal.
  Word take_number();
  std::string_view take_identifier();

  /// Drops the rest of the line of the token that was taken last.
  void skip_line();
  /// Of the token that was taken last.
  unsigned line() const { return taken_line_; }

private:
  void skip_blanks();
  void advance(std::size_t characters);

  std::string_view rest_;
  unsigned line_ = 1, taken_line_ = 1;
  /// The length of the token at the start of `rest_`, if it has been measured.
  std::size_t peeked_ = 0;
};

} // namespace hpcweave::simulator
