#include "weaver/language/words.hpp"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>

namespace hpcweave::weaver {
namespace {

clang::LangOptions cxx20() {
  clang::LangOptions options;
  options.LineComment = options.CPlusPlus = options.CPlusPlus11 = options.CPlusPlus14 = true;
  options.CPlusPlus17 = options.CPlusPlus20 = options.RawStringLiterals = true;
  return options;
}

Word::Kind kind_of(const clang::Token& token) {
  if (token.is(clang::tok::raw_identifier)) return Word::Kind::identifier;
  if (token.is(clang::tok::string_literal)) return Word::Kind::string;
  return token.is(clang::tok::eof) ? Word::Kind::end : Word::Kind::other;
}

/// Follows `#if 0`, which may hide text that is not code at all.
class DeadText {
public:
  bool hides() const { return depth_ > 0; }

  void follow(llvm::ArrayRef<Word> directive) {
    const llvm::StringRef name = directive.size() > 1 ? directive[1].text : "";
    if (depth_ == 0) {
      depth_ = name == "if" && directive.size() == 3 && directive[2].text == "0";
    } else if (name.starts_with("if")) {
      ++depth_;
    } else if (name == "endif" || (depth_ == 1 && name.starts_with("el"))) {
      --depth_;
    }
  }

private:
  int depth_ = 0;
};

} // namespace

Words split_into_words(const std::string& text) {
  static const clang::LangOptions options = cxx20();
  const char* const begin = text.c_str();
  clang::Lexer lexer(clang::SourceLocation(), options, begin, begin, begin + text.size());

  Words words;
  DeadText dead;
  std::vector<Word> directive;
  unsigned line = 1, line_start = 0, counted = 0;
  for (;;) {
    clang::Token token;
    lexer.LexFromRawLexer(token);
    const unsigned offset = lexer.getCurrentBufferOffset() - token.getLength();
    for (; counted < offset; ++counted)
      if (text[counted] == '\n') ++line, line_start = counted + 1;
    const Word word{
        kind_of(token), {begin + offset, token.getLength()}, offset, line, offset - line_start + 1};

    const bool at_end = word.kind == Word::Kind::end;
    if (!directive.empty() && (token.isAtStartOfLine() || at_end)) {
      dead.follow(directive);
      if (!dead.hides()) words.directives.push_back(directive);
      directive.clear();
    }
    if (!directive.empty() || (token.is(clang::tok::hash) && token.isAtStartOfLine())) {
      directive.push_back(word);
    } else if (!dead.hides() || at_end) {
      words.code.push_back(word);
    }
    if (at_end) return words;
  }
}

const Word& Cursor::take() {
  if (at(Word::Kind::end)) fail("unexpected end of text");
  return words_[position_++];
}

bool Cursor::accept(llvm::StringRef text) {
  if (!at(text)) return false;
  ++position_;
  return true;
}

const Word& Cursor::expect(llvm::StringRef text) {
  if (!at(text)) fail_expecting("'" + text + "'");
  return take();
}

const Word& Cursor::expect_identifier(llvm::StringRef what) {
  if (!at(Word::Kind::identifier)) fail_expecting(what);
  return take();
}

std::string Cursor::expect_qualified_name(llvm::StringRef what) {
  std::string name = accept("::") ? "::" : "";
  name += expect_identifier(what).text;
  while (accept("::")) name += "::" + expect_identifier(what).text.str();
  return name;
}

std::string Cursor::expect_strings(llvm::StringRef what) {
  if (!at(Word::Kind::string)) fail_expecting(what);
  std::string text;
  for (; at(Word::Kind::string); take()) {
    llvm::StringRef literal = peek().text;
    if (!literal.consume_front("\"") || !literal.consume_back("\"") || literal.contains('\\'))
      fail(what + " is a plain string, without prefix or escapes");
    text += literal;
  }
  return text;
}

llvm::ArrayRef<Word> Cursor::take_group() {
  const Word& opener = take();
  const llvm::StringRef closer = opener.text == "(" ? ")" : opener.text == "[" ? "]" : "}";
  const size_t first = position_;
  for (int depth = 1; depth > 0; ++position_) {
    if (at(Word::Kind::end)) fail(opener, "this '" + opener.text + "' is never closed");
    depth += at(opener.text) - at(closer);
  }
  return words_.slice(first, position_ - first - 1);
}

void Cursor::fail(const Word& word, const llvm::Twine& message) const {
  throw SyntaxError{place(word), message.str()};
}

void Cursor::fail_expecting(const llvm::Twine& what) const {
  if (at(Word::Kind::end)) fail("expected " + what + " at the end");
  fail("expected " + what + " before '" + peek().text + "'");
}

} // namespace hpcweave::weaver
