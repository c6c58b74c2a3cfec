/// Pointcut expressions. Some name entities (functions, classes, types); the others select join
/// points.
#pragma once

#include "weaver/language/pattern.hpp"
#include "weaver/language/words.hpp"

#include <llvm/ADT/STLExtras.h>

#include <array>

namespace hpcweave::weaver {

struct Pointcut {
  enum class Kind {
    // Of either sort, like their operands.
    all_of,
    any_of,
    negation,
    // Entities.
    pattern,
    derived,
    base,
    attribute, ///< `text` is its qualified name.
    matcher,   ///< `text` is a Clang AST matcher expression.
    // Join points.
    call,
    execution,
    construction,
    destruction,
    loop,
    builtin,
    get,
    set,
    ref,
    within,
    cflow,
    that,
    target,
    args,
    result,
    everywhere,
    self_contained,
    detachable,
    // Operands of that, target, args and result.
    variable,       ///< `text` is a parameter of the advice.
    more_arguments, ///< "..."
    /// A use of the named pointcut or attribute `text`. Resolving an aspect replaces these.
    reference,
  };

  Kind kind = Kind::everywhere;
  Place place;
  /// For a pattern, its spelling.
  std::string text;
  std::shared_ptr<const Pattern> pattern;
  std::vector<Pointcut> operands;

  /// Whether it or any part of it is of this kind.
  bool mentions(Kind wanted) const;
  /// In the syntax of an aspect file.
  std::string spelling() const;
};

inline constexpr std::array data_kinds{Pointcut::Kind::builtin, Pointcut::Kind::get,
                                       Pointcut::Kind::set, Pointcut::Kind::ref};
inline bool is_about_data(Pointcut::Kind kind) { return llvm::is_contained(data_kinds, kind); }

/// Throws SyntaxError.
Pointcut parse_pointcut(Cursor& in);

/// Whether `name` is a pointcut function that no named pointcut may hide.
bool is_predefined_pointcut(llvm::StringRef name);

/// What `use` is if no aspect declares its name: a pointcut function such as `get`, or one of the
/// compiler's attributes. Throws SyntaxError for a function that only AspectC++ has.
std::optional<Pointcut::Kind> kind_unless_hidden(const Pointcut& use);

/// Whether a call or execution (`kind`) of some function called `name` could be selected. It
/// depends on nothing else, so the answer is the same in every unit.
bool may_select(const Pointcut& pointcut, Pointcut::Kind kind, llvm::StringRef name);

} // namespace hpcweave::weaver
