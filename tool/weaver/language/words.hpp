/// The tokens of an aspect file or a match expression, as written: nothing is preprocessed.
///
/// Parsers in this folder throw SyntaxError, and it never leaves the folder.
#pragma once

#include "weaver/diagnostics.hpp"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <vector>

namespace hpcweave::weaver {

/// How deep pointcuts, match expressions and namespaces may nest.
inline constexpr int max_nesting = 256;

struct Word {
  enum class Kind { identifier, string, other, end };
  Kind kind = Kind::end;
  llvm::StringRef text;
  unsigned offset = 0;
  unsigned line = 0;
  unsigned column = 0;

  unsigned end() const { return offset + text.size(); }
};

struct Words {
  /// Without directives and what `#if 0` hides. The last is of kind `end`.
  std::vector<Word> code;
  /// Each from its `#` on.
  std::vector<std::vector<Word>> directives;
};

/// The result points into `text`.
Words split_into_words(const std::string& text);

struct SyntaxError {
  Place place;
  std::string message;
};

class Cursor {
public:
  Cursor(llvm::ArrayRef<Word> words, std::string file) : words_(words), file_(std::move(file)) {}

  const Word& peek(size_t ahead = 0) const {
    return words_[std::min(position_ + ahead, words_.size() - 1)];
  }
  const Word& previous() const { return words_[position_ - 1]; }
  bool at(llvm::StringRef text, size_t ahead = 0) const { return peek(ahead).text == text; }
  bool at(Word::Kind kind, size_t ahead = 0) const { return peek(ahead).kind == kind; }

  const Word& take();
  bool accept(llvm::StringRef text);
  const Word& expect(llvm::StringRef text);
  const Word& expect_identifier(llvm::StringRef what);
  /// `a::b`, or `::a::b`.
  std::string expect_qualified_name(llvm::StringRef what);
  /// The contents of one or more adjacent literals.
  std::string expect_strings(llvm::StringRef what);
  /// Takes a bracket of any kind and all up to its partner, and returns what lies between them.
  llvm::ArrayRef<Word> take_group();

  Place place(const Word& word) const { return {file_, word.line, word.column}; }
  Place place() const { return place(peek()); }
  [[noreturn]] void fail(const llvm::Twine& message) const { fail(peek(), message); }
  [[noreturn]] void fail(const Word& word, const llvm::Twine& message) const;
  [[noreturn]] void fail_expecting(const llvm::Twine& what) const;

private:
  llvm::ArrayRef<Word> words_;
  std::string file_;
  size_t position_ = 0;
};

/// The text from the first word to the last.
inline llvm::StringRef text_of(llvm::ArrayRef<Word> words) {
  if (words.empty()) return {};
  return {words.front().text.begin(), words.back().end() - words.front().offset};
}

} // namespace hpcweave::weaver
