/// What the text of an advice body asks of its join point. Weaving provides no more than that.
#pragma once

#include "weaver/language/words.hpp"

#include <set>

namespace hpcweave::weaver {

enum class Timing { before, after, around };

inline const char* name_of(Timing timing) {
  return timing == Timing::before ? "before" : timing == Timing::after ? "after" : "around";
}

/// Each is true unless the text shows otherwise; a body that hands `tjp` on may do anything.
struct BodyFacts {
  /// It is a template over the JoinPoint.
  bool uses_join_point = false;
  bool uses_arguments = false;
  bool uses_result = false;
  bool uses_that = false;
  bool uses_target = false;
  bool uses_signature = false;
  /// It may proceed more than once, or look at an argument after proceeding.
  bool needs_arguments_kept = false;
  /// This one is false unless the text spells it out.
  bool uses_digest = false;
  /// It can tell one join point from another: by more of `tjp` than `proceed`, or by a static
  /// local.
  bool tells_sites_apart = false;
  /// It hands on `tjp` or its action.
  bool hands_on = false;
  /// It asks for the result before it has proceeded.
  bool has_early_result = false;
  bool has_pragma = false;
  /// How often the text says `proceed`.
  int proceeds = 0;
  /// One more than the highest `i` of an `arg<i>()` that is under no `if constexpr`.
  unsigned arguments_needed = 0;
  /// Those of "that", "target", "result", "entity" and "range" that it cannot be compiled without.
  std::set<std::string> needed;
};

/// Replaces `length` bytes at `offset`.
struct TextEdit {
  unsigned offset;
  unsigned length;
  std::string text;
};

/// Also adds the `typename` and `template` that AspectC++ lets advice omit. Throws SyntaxError.
BodyFacts read_advice_body(llvm::ArrayRef<Word> body, Timing timing,
                           llvm::ArrayRef<std::string> parameters, const Cursor& file,
                           std::vector<TextEdit>& edits);

} // namespace hpcweave::weaver
