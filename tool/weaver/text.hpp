/// Writing text into C++ source.
#pragma once

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/xxhash.h>

#include <string>

namespace hpcweave::weaver {

inline std::string string_literal(llvm::StringRef text) {
  std::string literal = "\"";
  llvm::raw_string_ostream(literal).write_escaped(text);
  return literal + '"';
}

/// A whole line, which makes the next one line `line` of `file`.
inline std::string line_directive(unsigned line, llvm::StringRef file) {
  return "#line " + std::to_string(line) + " " + string_literal(file) + "\n";
}

/// Appends `text` so that its first token does not join the one before.
inline void append_apart(std::string& out, llvm::StringRef text) {
  if (text.empty()) return;
  const auto is_word = [](char c) { return llvm::isAlnum(c) || c == '_' || c & 0x80; };
  const auto is_quote = [](char c) { return c == '"' || c == '\''; };
  const auto is_sign = [](char c) { return llvm::StringRef("+-*/%<>=!&|^:.#").contains(c); };
  if (!out.empty()) {
    const char left = out.back(), right = text.front();
    if (((is_word(left) || is_quote(left)) && (is_word(right) || is_quote(right))) ||
        (is_sign(left) && is_sign(right)) || (llvm::isDigit(left) && is_sign(right)) ||
        (right == '.' && text.starts_with("...")))
      out += ' ';
  }
  out += text;
}

/// An identifier that starts like `stem`, and is the same in every unit for the same `meaning`.
inline std::string name_by_meaning(llvm::StringRef stem, llvm::StringRef meaning) {
  std::string name;
  for (const char c : stem)
    if (llvm::isAlnum(c) || (c == '_' && !name.empty() && name.back() != '_')) name += c;
  if (name.empty() || llvm::isDigit(name.front())) name.insert(0, "at");
  if (name.back() != '_') name += '_';
  return name + llvm::utohexstr(llvm::xxh3_64bits(meaning) >> 16, /*LowerCase=*/true);
}

} // namespace hpcweave::weaver
