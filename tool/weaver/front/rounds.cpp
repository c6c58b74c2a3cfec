#include "weaver/front/rounds.hpp"

#include "weaver/front/aspect_code.hpp"
#include "weaver/front/handing_on.hpp"
#include "weaver/front/locals.hpp"

namespace hpcweave::weaver {

using namespace clang;

namespace {

bool proceeds_somewhere(const Stmt* code) {
  bool proceeds = false;
  for_each_own_statement(code, [&](const Stmt& part) { proceeds |= is_proceeding(&part); });
  return proceeds;
}

/// Follows the statements that enclose a `proceed()`. Each `read` is false if it meets one that
/// cannot be entered again.
class RoundsReader {
public:
  RoundsReader(const Source& source, const FunctionDecl& advice)
      : source_(source), advice_(advice), locals_(source, advice) {}

  std::optional<Rounds> read() {
    const Stmt* body = advice_.getBody();
    rounds_.opening_brace = source_.token(body->getBeginLoc());
    if (proceeds_somewhere(body))
      for (const ParmVarDecl* parameter : advice_.parameters().drop_front())
        if (!parameter->getType()->isReferenceType() &&
            !locals_.add(*parameter, rounds_.parameters))
          return std::nullopt;
    if (!read(body)) return std::nullopt;
    rounds_.carried = locals_.size();

    // A lambda that is kept would refer to the frame of an earlier round.
    bool can_pause = true;
    for_each_own_statement(body, [&](const Stmt& part) {
      can_pause &= !isa<GotoStmt, IndirectGotoStmt>(part) &&
                   !(isa<LambdaExpr>(part) && !rounds_.locals.empty());
    });
    return can_pause ? std::optional(std::move(rounds_)) : std::nullopt;
  }

private:
  size_t next_pause() const { return rounds_.pauses.size() + 1; }

  bool read(const Stmt* statement) {
    if (!proceeds_somewhere(statement)) return true;
    if (is_proceeding(statement)) {
      rounds_.pauses.push_back(source_.whole_statement(*statement));
      return true;
    }
    if (const auto* block = dyn_cast<CompoundStmt>(statement)) return read_block(*block);
    if (const auto* choice = dyn_cast<IfStmt>(statement)) return read_if(*choice);
    if (const auto* loop = dyn_cast<ForStmt>(statement)) return read_for(*loop);
    if (const auto* loop = dyn_cast<WhileStmt>(statement))
      return !loop->getConditionVariable() &&
             read_under({source_.token(loop->getLParenLoc()), source_.token(loop->getRParenLoc())},
                        loop->getBody());
    if (const auto* loop = dyn_cast<DoStmt>(statement)) return read(loop->getBody());
    if (const auto* marked = dyn_cast<AttributedStmt>(statement))
      return isa<CompoundStmt>(marked->getSubStmt()) && read(marked->getSubStmt());
    const auto* attempt = dyn_cast<CXXTryStmt>(statement);
    rounds_.catches = true;
    return attempt && read(attempt->getTryBlock());
  }

  /// What follows the last statement that proceeds is only ever reached in the ordinary way.
  bool read_block(const CompoundStmt& block) {
    const Stmt* last = *llvm::find_if(llvm::reverse(block.body()), proceeds_somewhere);
    for (const Stmt* statement : block.body()) {
      if (statement == last) break;
      if (!read_passed(*statement)) return false;
    }
    return read(last);
  }

  bool read_passed(const Stmt& statement) {
    if (const auto* declaration = dyn_cast<DeclStmt>(&statement))
      return is_inert(*declaration) || locals_.add(*declaration, rounds_.locals);
    if (isa<NullStmt>(statement)) return true;
    const size_t first = next_pause();
    if (!read(&statement)) return false;
    rounds_.statements.push_back({source_.whole_statement(statement), first, next_pause()});
    return true;
  }

  /// Reads a statement whose condition lies between the ends of `delimiters`.
  bool read_under(Span delimiters, const Stmt* statement) {
    const size_t first = next_pause();
    if (!read(statement)) return false;
    if (delimiters.first + 1 < delimiters.last)
      rounds_.conditions.push_back(
          {{delimiters.first + 1, delimiters.last - 1}, first, next_pause()});
    return true;
  }

  bool read_if(const IfStmt& choice) {
    if (choice.getInit() || choice.getConditionVariable() || choice.isConsteval()) return false;
    const Span parentheses{source_.token(choice.getLParenLoc()),
                           source_.token(choice.getRParenLoc())};
    return (choice.isConstexpr() ? read(choice.getThen())
                                 : read_under(parentheses, choice.getThen())) &&
           read(choice.getElse());
  }

  bool read_for(const ForStmt& loop) {
    if (loop.getConditionVariable()) return false;
    const TokenIndex opener = source_.token(loop.getLParenLoc());
    const auto semicolon_after = [&](TokenIndex at) {
      while (source_.unit.text(++at) != ";")
        if (llvm::is_contained({"(", "{"}, source_.unit.text(at))) at = source_.unit.closer_of(at);
      return at;
    };
    const TokenIndex first = semicolon_after(opener);
    if (loop.getInit()) {
      rounds_.loops.push_back({source_.whole_statement(loop), {opener + 1, first}});
      if (!read_passed(*loop.getInit())) return false;
    }
    return read_under({first, semicolon_after(first)}, loop.getBody());
  }

  const Source& source_;
  const FunctionDecl& advice_;
  Locals locals_;
  Rounds rounds_;
};

} // namespace

std::optional<Rounds> rounds_of(const Source& source, const AdviceDeclaration& advice) {
  const BodyFacts& facts = advice.body;
  const FunctionDecl* function = function_of(source.ast, advice);
  if (facts.uses_digest || facts.has_pragma || !function || !function->getBody() ||
      (facts.hands_on && !proceeds_only_itself(*function)))
    return std::nullopt;
  std::optional<Rounds> rounds = RoundsReader(source, *function).read();
  // The reader does not see into expressions, handlers and lambdas.
  return rounds && std::ssize(rounds->pauses) == facts.proceeds ? rounds : std::nullopt;
}

bool is_proceeding(const Stmt* statement) {
  if (const auto* exit = dyn_cast<ReturnStmt>(statement)) statement = exit->getRetValue();
  const auto* call = dyn_cast_or_null<CallExpr>(statement);
  const auto* member = call ? dyn_cast<CXXDependentScopeMemberExpr>(call->getCallee()) : nullptr;
  return member && member->getMember().getAsString() == "proceed" && call->getNumArgs() == 0;
}

} // namespace hpcweave::weaver
