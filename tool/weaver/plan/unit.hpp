/// The user's files of one translation unit, as text and as the tokens that the parser saw.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <compare>
#include <optional>
#include <string>
#include <vector>

namespace hpcweave::weaver {

using TokenIndex = unsigned;

/// Tokens from `first` to `last`, both included.
struct Span {
  TokenIndex first = 0;
  TokenIndex last = 0;

  bool contains(Span other) const { return first <= other.first && other.last <= last; }
  auto operator<=>(const Span&) const = default;
};

struct Token {
  llvm::StringRef text;
  /// An index into Unit::files.
  unsigned file;
  /// Its bytes there, or those of the outermost macro invocation that it came from.
  unsigned begin;
  unsigned end;
  /// What __LINE__ is at `begin`.
  unsigned line;
  bool from_macro;
  /// It names a macro inside that macro's own expansion, and so was not expanded.
  bool names_macro;
  bool follows_space;
};

/// A directive that cannot stay as it is once its file is inlined.
struct Directive {
  unsigned begin;
  unsigned end;
  std::string replacement;
  /// The file that stands in its place, and then `replacement` follows that.
  std::optional<unsigned> inlined;
};

/// One inclusion of a file. A header without a guard may have several.
struct File {
  std::string name;
  llvm::StringRef text;
  std::vector<Directive> directives;
  /// The offsets of the macro invocations that used __COUNTER__, once for each use.
  std::vector<unsigned> counter_uses;
  bool is_aspect = false;
};

/// The expansion of a macro that each compiler defines in its own way.
struct Intrinsic {
  struct Argument {
    /// Where the expansion first has it.
    std::optional<Span> tokens;
    std::string text;
  };
  Span whole;
  llvm::StringRef name;
  bool is_function_like;
  std::vector<Argument> arguments;
};

struct Unit {
  /// The source is the first.
  std::vector<File> files;
  /// The aspect files that precede the source.
  std::vector<unsigned> aspect_files;
  std::vector<Token> tokens;
  /// By their first tokens.
  std::vector<Intrinsic> intrinsics;

  llvm::StringRef text(TokenIndex token) const {
    return token < tokens.size() ? tokens[token].text : "";
  }

  /// The tokens on one line, with macros expanded.
  std::string spelling(Span span) const;
  /// A number for the class that this brace closes, which does not depend on what precedes its
  /// file.
  unsigned long long label_at(TokenIndex token) const;
  /// The partner of a bracket of any kind.
  TokenIndex closer_of(TokenIndex opener) const;
  TokenIndex opener_of(TokenIndex closer) const;
};

} // namespace hpcweave::weaver
