/// Edits to a unit's tokens, and the text that results.
///
/// Edits only insert and replace, so whatever lies between tokens (comments, directives, line
/// breaks) stays in place, and any number of edits nest.
#pragma once

#include "weaver/plan/unit.hpp"

#include <map>

namespace hpcweave::weaver {

class Edits {
public:
  /// What goes outside when several wrap the same tokens.
  enum Layer { operand, implicit_call, written_call, name };

  /// Of wraps with the same span and layer, the first is outermost.
  void wrap(Span span, std::string before, std::string after, Layer layer = written_call);
  void insert_before(TokenIndex token, std::string text) {
    wrap({token, token}, std::move(text), "");
  }
  void insert_after(TokenIndex token, std::string text) {
    wrap({token, token}, "", std::move(text));
  }
  void replace(TokenIndex token, std::string text) { replacements_[token] = std::move(text); }
  void erase(Span span);

  bool has_wrap_inside(Span span) const;

  /// The source and then each aspect file: edited, under #line directives, and with user headers
  /// inlined. A macro invocation is expanded only if it holds an edit.
  std::vector<std::string> render(const Unit& unit) const;
  /// The new text of each file that has edits, by its name, with nothing inlined.
  std::map<std::string, std::string> apply(const Unit& unit) const;

private:
  friend class Renderer;

  struct Insertion {
    TokenIndex other_end;
    Layer layer;
    std::string text;
  };

  std::map<TokenIndex, std::vector<Insertion>> before_;
  std::map<TokenIndex, std::vector<Insertion>> after_;
  std::map<TokenIndex, std::string> replacements_;
};

} // namespace hpcweave::weaver
