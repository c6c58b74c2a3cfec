/// Turns join points into edits of the unit's tokens. Each kind has a source file of its own.
#pragma once

#include "weaver/output/edits.hpp"
#include "weaver/output/sites.hpp"

namespace hpcweave::weaver {

/// A `return` that goes through its function's after advice.
struct Diversion : BodySyntax::Return {
  std::string label;

  /// What takes its place, with "@" for the operand.
  std::string replacement() const;
};

/// The edits so far, and what a join point must know of those around it.
struct Rewriter {
  const Unit& unit;
  Edits edits = {};
  /// Tokens that an enclosing body or loop has dealt with.
  std::set<TokenIndex> hoisted = {};
  /// By the bracket that closes the call, until that call is woven itself.
  std::map<TokenIndex, ContextUse> default_locations = {};
  /// By their keywords.
  std::map<TokenIndex, Diversion> diverted_returns = {};
  /// The last tokens of the woven loops around the latest one, and its own.
  std::vector<TokenIndex> open_loops = {};
  /// Tokens that were copied elsewhere without their edits.
  std::vector<std::pair<Span, Place>> moved = {};

  /// The name under which a body or loop has hoisted this std::source_location.
  std::string hoisted_location(const ContextUse& use) const {
    return "weave_here_" + std::to_string(unit.tokens[use.located_at].line);
  }
};

/// A join point with its sites declared.
struct Woven {
  const JoinPoint& point;
  Choice choice;

  /// The argument that shows `this` to the advice, if there is one and the advice asks.
  std::string that(bool has_this) const {
    return has_this && needs_of(point.instances).uses_that ? "this" : "weave_::none()";
  }
};

// bodies.cpp. Enclosing ones go first, and all go before calls.
void rewrite(Rewriter& out, const Woven& woven, const BodySyntax& syntax);
/// After all bodies, loops and calls.
void finish_bodies(Rewriter& out);
/// Declarations that take the function's name before a lambda can give its own.
std::string hoist(Rewriter& out, llvm::ArrayRef<ContextUse> uses, TokenIndex at);
void keep_moving(Rewriter& out, llvm::ArrayRef<TokenIndex> names);

// loops.cpp. They go in one order with the bodies.
void rewrite(Rewriter& out, const Woven& woven, const LoopSyntax& syntax,
             const std::optional<Digests>& digests);

// calls.cpp
void rewrite(Rewriter& out, const Woven& woven, const CallSyntax& syntax);
void rewrite(Rewriter& out, const Woven& woven, const CallInPlace& form);

// accesses.cpp. A use such as `x += 1` is two join points, so it takes all at once.
void rewrite_accesses(Rewriter& out, llvm::ArrayRef<Woven> all);

// classes.cpp
void add_lifetime_members(Rewriter& out, llvm::ArrayRef<Woven> all);
void add_heir_member(Rewriter& out, const Heir& heir);
void add_label(Rewriter& out, const std::string& class_name, TokenIndex closing_brace);
void befriend_aspects(Rewriter& out, const Aspects& aspects, TokenIndex closing_brace);

// advice.cpp
void separate(Rewriter& out, const Halves& halves);
void separate(Rewriter& out, const Rounds& rounds);

} // namespace hpcweave::weaver
