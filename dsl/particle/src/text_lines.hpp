/// A text file as lines of words, with errors that name the line.
#pragma once

#include <hpcweave/error.hpp>
#include <hpcweave/particle/domain.hpp>

#include <istream>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace hpcweave::particle::detail {

using Words = std::vector<std::string_view>;

/// Splits at blanks and at any of `separators`.
Words split(std::string_view text, std::string_view separators = {});
std::string lower_case(std::string_view text);
/// In quotes and cut short, for a message.
std::string excerpt(std::string_view text);

class TextLines {
public:
  TextLines(std::istream& input, std::string name);

  /// Moves to the next line, or returns false at the end and stays on the last line's number.
  bool next();
  std::string_view text() const { return text_; }
  long number() const { return number_; }
  /// Whether the file ends in this line, before any line break.
  bool unterminated() const { return unterminated_; }

  /// A finite number, or an error that calls it `what`.
  double real(std::string_view word, std::string_view what) const;
  Vec3 vector(std::span<const std::string_view> words, std::string_view what) const;
  std::int64_t integer(std::string_view word, std::string_view what, std::int64_t least,
                       std::int64_t most = largest) const;

  template <class... Parts> [[noreturn]] void fail(const Parts&... parts) const {
    fail_at(number_, parts...,
            unterminated_ ? " (the file ends within this line; is it truncated?)" : "");
  }
  template <class... Parts> [[noreturn]] void fail_at(long line, const Parts&... parts) const {
    throw Error(name_, ":", std::max(line, 1L), ": ", parts...);
  }

  /// Leaves room to count on from any integer that is read.
  static constexpr std::int64_t largest = std::int64_t(1) << 62;

private:
  std::istream& input_;
  std::string name_;
  std::vector<char> buffer_;
  std::string_view text_;
  long number_ = 0;
  bool unterminated_ = false;
};

/// The ids met so far, numbered from 0.
class IdIndex {
public:
  /// Reads a new id on the current line, and refuses one that is repeated.
  Id add(const TextLines& lines, std::string_view word);
  std::optional<std::size_t> find(Id id) const;

private:
  struct Place {
    std::size_t index;
    long line;
  };
  std::unordered_map<Id, Place> places_;
};

} // namespace hpcweave::particle::detail
