// Decides whether a call can stay as it is written, with its advice before and after it.
#include "weaver/front/copies.hpp"
#include "weaver/front/syntax.hpp"

namespace hpcweave::weaver {

using namespace clang;
using Passing = CallInPlace::Passing;

namespace {

/// Whether advice cannot change it.
bool is_own_or_constant(const Expr* object) {
  object = object->IgnoreParenImpCasts();
  if (const auto* member = dyn_cast<MemberExpr>(object); member && !member->isArrow())
    return isa<FieldDecl>(member->getMemberDecl()) &&
           !member->getMemberDecl()->getType()->isReferenceType() &&
           is_own_or_constant(member->getBase());
  const auto* name = dyn_cast<DeclRefExpr>(object);
  const auto* variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  return variable && !variable->getType()->isReferenceType() &&
         (variable->hasLocalStorage() || variable->getType().isConstQualified());
}

/// Whether it makes no difference if advice runs before it is evaluated, or after.
bool is_quiet(const Stmt* code) {
  if (!code || isa<CXXDefaultArgExpr, UnaryExprOrTypeTraitExpr, ConstantExpr>(code)) return true;
  bool is_quiet_itself = false;
  if (const auto* cast = dyn_cast<CastExpr>(code))
    is_quiet_itself = cast->getCastKind() == CK_LValueToRValue
                          ? is_own_or_constant(cast->getSubExpr())
                          : cast->getCastKind() != CK_Dynamic;
  else if (const auto* binary = dyn_cast<BinaryOperator>(code))
    is_quiet_itself = !binary->isAssignmentOp();
  else if (const auto* unary = dyn_cast<UnaryOperator>(code))
    is_quiet_itself = !unary->isIncrementDecrementOp();
  else if (const auto* made = dyn_cast<CXXConstructExpr>(code))
    is_quiet_itself =
        made->getConstructor()->isTrivial() && llvm::all_of(made->arguments(), is_own_or_constant);
  else
    is_quiet_itself =
        isa<IntegerLiteral, FloatingLiteral, CharacterLiteral, StringLiteral, CXXBoolLiteralExpr,
            CXXNullPtrLiteralExpr, GNUNullExpr, PredefinedExpr, DeclRefExpr, CXXThisExpr,
            MemberExpr, ParenExpr, ConditionalOperator, ArraySubscriptExpr, InitListExpr,
            MaterializeTemporaryExpr, SubstNonTypeTemplateParmExpr>(code);
  return is_quiet_itself && llvm::all_of(code->children(), is_quiet);
}

/// How the operand gets through a function, such that nothing of it is left to be done after.
std::optional<Passing> passing_of_operand(const ASTContext& ast, const Expr& operand) {
  const Expr* written = operand.IgnoreImplicit();
  if (written != as_written(&operand) || is_implicit_call(written) || isa<InitListExpr>(written) ||
      written->refersToBitField() || written->refersToVectorElement())
    return std::nullopt;
  if (const auto* made = dyn_cast<CXXConstructExpr>(written))
    if (!isa<CXXTemporaryObjectExpr>(made)) return std::nullopt;
  if (isa<CXXStdInitializerListExpr>(written)) return std::nullopt;

  bool is_materialised = false;
  for (const Stmt* step = &operand; step != written; step = *step->child_begin())
    is_materialised |= isa<MaterializeTemporaryExpr>(step);
  if (!is_loaded(operand) && (written->isGLValue() || is_materialised)) return Passing::reference;
  if (passes_unnoticed(ast, written->getType())) return Passing::value;
  return std::nullopt;
}

/// Those that are not quiet, without any that the language evaluates before one of the others.
std::vector<const Expr*> last_operands(const CallExpr& call) {
  std::vector<const Expr*> operands;
  llvm::copy_if(call.arguments(), std::back_inserter(operands),
                [](const Expr* it) { return !is_quiet(it); });
  if (const auto* written = dyn_cast<CXXOperatorCallExpr>(&call)) {
    if (operands.size() > 1 && operands.front() == call.getArg(0) &&
        llvm::is_contained({OO_Call, OO_Subscript, OO_LessLess, OO_GreaterGreater},
                           written->getOperator()))
      operands.erase(operands.begin());
  } else if (const auto* member = dyn_cast<MemberExpr>(call.getCallee()->IgnoreParenImpCasts())) {
    if (operands.empty() && !is_quiet(member->getBase())) operands.push_back(member->getBase());
  }
  return operands;
}

std::optional<CallInPlace> read(const Source& source, const Occurrence& occurrence,
                                bool has_befores, bool has_afters) {
  const auto* call = dyn_cast_or_null<CallExpr>(occurrence.statement);
  if (!call || !occurrence.function || occurrence.rewritten || is_implicit_call(call))
    return std::nullopt;
  // Code after such a call would make g++ warn that its caller can end without a result.
  has_afters &= !occurrence.function->isNoReturn();
  CallInPlace form{source.span(written_range(*call)), has_befores, has_afters};

  if (has_afters && !call->getType()->isVoidType()) {
    if (call->isPRValue() && !passes_unnoticed(source.ast, call->getType())) return std::nullopt;
    form.result = call->isPRValue() ? Passing::value : Passing::reference;
  }
  const std::vector<const Expr*> operands = last_operands(*call);
  if (!has_befores || operands.empty()) return form;

  const std::optional<Passing> passing = passing_of_operand(source.ast, *operands.front());
  if (operands.size() > 1 || !passing) return std::nullopt;
  form.operand = *passing;
  form.last_operand = source.span(written_range(*operands.front()));
  // The elements of a pack share their text, and a member template may come to need its keyword.
  const auto* member = dyn_cast<MemberExpr>(call->getCallee()->IgnoreParenImpCasts());
  if (source.unit.text(form.last_operand.last + 1) == "..." ||
      (member && member->hasExplicitTemplateArgs() && member->getBase() == operands.front()))
    return std::nullopt;
  return form;
}

} // namespace

bool is_loaded(const Expr& operand) {
  const Expr* written = as_written(&operand);
  for (const Stmt* step = &operand; step != written && !step->children().empty();
       step = *step->child_begin())
    if (const auto* cast = dyn_cast<CastExpr>(step);
        cast && cast->getCastKind() == CK_LValueToRValue)
      return true;
  return false;
}

std::optional<CallInPlace> call_in_place(const Source& source, Occurrences occurrences,
                                         llvm::ArrayRef<Instance> instances) {
  if (!llvm::all_of(instances, [](const Instance& it) { return is_blind(it.steps); }))
    return std::nullopt;
  const bool has_befores = has_step(instances, Timing::before);
  const bool has_afters = has_step(instances, Timing::after);
  std::vector<std::optional<CallInPlace>> forms;
  for (const Occurrence* it : occurrences)
    forms.push_back(read(source, *it, has_befores, has_afters));
  return llvm::all_equal(forms) ? forms.front() : std::nullopt;
}

} // namespace hpcweave::weaver
