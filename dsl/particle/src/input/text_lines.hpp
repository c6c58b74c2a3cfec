/// A text file as lines of words, with errors that name the line.
#pragma once

#include <hpcweave/error.hpp>
#include <hpcweave/vec.hpp>

#include <cstdint>
#include <istream>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hpcweave::particle::detail {

using Words = std::vector<std::string_view>;
using WordSpan = std::span<const std::string_view>;

/// Splits at blanks and at any of `separators`.
Words split(std::string_view text, std::string_view separators = {});
/// One blank apart.
std::string joined(WordSpan words);
std::string lower_case(std::string_view text);
/// In quotes and cut short, for a message.
std::string excerpt(std::string_view text);

/// Nothing unless all of the word is such a number. A real one may be infinite or NaN.
std::optional<double> to_real(std::string_view word);
std::optional<std::int64_t> to_integer(std::string_view word);

class TextLines {
public:
  TextLines(std::istream& input, std::string name);

  /// From now on, a line's words end at a '#'.
  void allow_comments() { has_comments_ = true; }
  /// Moves to the next line, or returns false at the end and stays on the last line's number.
  bool next();
  /// Likewise, but passes over lines without words.
  bool next_with_words();

  /// Makes one word, without its quotes, of each text in double quotes on this line.
  void join_quoted();

  /// Keeps the lines after this one in memory, until `rewind` has them come again.
  void mark();
  void rewind();

  std::string_view text() const { return text_; }
  /// None at the end.
  const Words& words() const { return words_; }
  /// What follows the '#'.
  std::string_view comment() const { return comment_; }
  long number() const { return number_; }
  /// Whether the file ends in this line, before any line break.
  bool unterminated() const { return number_ == unterminated_line_; }

  /// A finite number, or an error that calls it `what`.
  double real(std::string_view word, std::string_view what) const;
  Vec3 vector(WordSpan words, std::string_view what) const;
  std::int64_t integer(std::string_view word, std::string_view what, std::int64_t least,
                       std::int64_t most = largest) const;
  /// T or F, in any of their spellings.
  bool logical(std::string_view word) const;

  template <class... Parts> [[noreturn]] void fail(const Parts&... parts) const {
    fail_at(number_, parts...,
            unterminated() ? " (the file ends within this line; is it truncated?)" : "");
  }
  template <class... Parts> [[noreturn]] void fail_at(long line, const Parts&... parts) const {
    throw Error(name_, ":", std::max(line, 1L), ": ", parts...);
  }

  /// Leaves room to count on from any integer that is read.
  static constexpr std::int64_t largest = std::int64_t(1) << 62;

private:
  bool fetch();
  bool recall();

  std::istream& input_;
  std::string name_;
  std::vector<char> buffer_;
  std::string_view text_, comment_;
  Words words_;
  long number_ = 0, unterminated_line_ = -1;
  bool has_comments_ = false;

  std::string kept_;         ///< Lines that were read after a mark, each with a line break.
  std::size_t recalled_ = 0; ///< How much of them has come again.
  std::optional<long> mark_line_;
};

} // namespace hpcweave::particle::detail
