#include "weaver/front/uses.hpp"

#include "weaver/front/defaults.hpp"

namespace hpcweave::weaver {

using namespace clang;

void for_each_statement(const Stmt* root, llvm::function_ref<void(const Stmt&)> visit) {
  for_each_own_statement(root, [&](const Stmt& statement) {
    visit(statement);
    if (const auto* lambda = dyn_cast<LambdaExpr>(&statement))
      for_each_statement(lambda->getBody(), visit);
  });
}

Uses::Uses(const Stmt* code) {
  for_each_statement(code, [&](const Stmt& statement) {
    if (const auto* name = dyn_cast<DeclRefExpr>(&statement)) {
      if (!name->isNonOdrUse()) ++counts_[name->getDecl()].all;
    } else if (const auto* cast = dyn_cast<ImplicitCastExpr>(&statement)) {
      if (cast->getCastKind() == CK_LValueToRValue) count(cast->getSubExpr(), &Count::loads);
      if (cast->getCastKind() == CK_NoOp && cast->getType().isConstQualified())
        count(cast->getSubExpr(), &Count::views);
    } else if (const auto* binary = dyn_cast<BinaryOperator>(&statement)) {
      if (binary->isAssignmentOp()) count(binary->getLHS(), &Count::stores);
    } else if (const auto* unary = dyn_cast<UnaryOperator>(&statement)) {
      if (unary->isIncrementDecrementOp()) count(unary->getSubExpr(), &Count::stores);
    }
  });
}

void Uses::count(const Expr* operand, int Count::* kind) {
  operand = operand->IgnoreParens();
  if (const auto* member = dyn_cast<MemberExpr>(operand); member && !member->isArrow())
    return count(member->getBase(), kind);
  if (const auto* name = dyn_cast<DeclRefExpr>(operand); name && !name->isNonOdrUse())
    ++(counts_[name->getDecl()].*kind);
}

std::vector<ContextUse> context_uses(const Source& source, llvm::ArrayRef<const Stmt*> copies) {
  std::map<TokenIndex, ContextUse> uses;
  std::set<TokenIndex> without_location;
  const auto visit = [&](const Stmt& statement) {
    const auto* call = dyn_cast<CallExpr>(&statement);
    if (isa<PredefinedExpr>(statement) || (call && is_current_location(*call))) {
      const Span span = source.span(statement.getSourceRange());
      uses.try_emplace(span.first, ContextUse{call ? ContextUse::Kind::source_location
                                                   : ContextUse::Kind::function_name,
                                              span, span.first, ""});
    } else if (const auto use = default_location(source, statement)) {
      uses.try_emplace(use->span.first, *use);
    } else if (call && !is_implicit_call(call)) {
      if (const auto closer = source.find_token(call->getRParenLoc()))
        without_location.insert(*closer);
    }
  };
  for (const Stmt* code : copies) for_each_own_statement(code, visit);

  std::vector<ContextUse> list;
  for (const auto& [token, use] : uses)
    if (!without_location.contains(token)) list.push_back(use);
  return list;
}

const DeclRefExpr* moved_name(const Stmt& statement, const FunctionDecl& function) {
  const auto* deduced = function.getDeclaredReturnType()->getContainedAutoType();
  const bool returns_object =
      !function.getReturnType()->isReferenceType() && !(deduced && deduced->isDecltypeAuto());
  const Expr* value = nullptr;
  if (const auto* exit = dyn_cast<ReturnStmt>(&statement); exit && returns_object)
    value = exit->getRetValue();
  if (const auto* raise = dyn_cast<CXXThrowExpr>(&statement)) value = raise->getSubExpr();
  if (!value) return nullptr;
  const auto* name = dyn_cast<DeclRefExpr>(as_written(value)->IgnoreParens());
  if (!name || !name->getType()->isRecordType()) return nullptr;
  bool moves = false;
  for_each_own_statement(&statement, [&](const Stmt& part) {
    if (const auto* cast = dyn_cast<ImplicitCastExpr>(&part))
      moves |= cast->isXValue() && cast->getSubExpr()->IgnoreParens() == name;
  });
  return moves ? name : nullptr;
}

} // namespace hpcweave::weaver
