#include "weaver/front/halves.hpp"

#include "weaver/front/aspect_code.hpp"
#include "weaver/front/spelling.hpp"

#include <llvm/ADT/Sequence.h>

namespace hpcweave::weaver {

using namespace clang;

namespace {

/// What <hpcweave/weaving/halves.hpp> aligns the carried bytes to.
constexpr size_t carried_alignment = 16;

bool is_proceeding(const Stmt* statement) {
  if (const auto* exit = dyn_cast<ReturnStmt>(statement)) statement = exit->getRetValue();
  const auto* call = dyn_cast_or_null<CallExpr>(statement);
  const auto* member = call ? dyn_cast<CXXDependentScopeMemberExpr>(call->getCallee()) : nullptr;
  return member && member->getMember().getAsString() == "proceed" && call->getNumArgs() == 0;
}

bool has_word(const Unit& unit, Span span, llvm::StringRef word) {
  return llvm::any_of(llvm::seq_inclusive(span.first, span.last),
                      [&](TokenIndex at) { return unit.text(at) == word; });
}

/// Whether it ends in the next statement, and leaves nothing that refers to the advice's frame.
/// Each half binds the advice's parameters anew, so a first half may only read those it has copied.
bool can_be_in_first_half(const Stmt* statement, const FunctionDecl& advice, bool has_locals) {
  const auto is_copy = [&](const Stmt* code) {
    const auto* name = dyn_cast<DeclRefExpr>(code);
    return name && !name->getDecl()->getType()->isReferenceType() &&
           llvm::is_contained(advice.parameters().drop_front(), name->getDecl());
  };
  bool can = true;
  int uses = 0, reads = 0;
  for_each_own_statement(statement, [&](const Stmt& part) {
    can &= !isa<ReturnStmt, GotoStmt, LabelStmt>(part) && !(has_locals && isa<LambdaExpr>(part));
    uses += is_copy(&part);
    if (const auto* load = dyn_cast<ImplicitCastExpr>(&part))
      reads +=
          load->getCastKind() == CK_LValueToRValue && is_copy(load->getSubExpr()->IgnoreParens());
  });
  return can && uses == reads;
}

/// Whether a reference to an object elsewhere can stand for it.
bool can_be_carried(const VarDecl& variable) {
  const ASTContext& ast = variable.getASTContext();
  const QualType type = variable.getType();
  if (!variable.hasLocalStorage() || isa<DecompositionDecl>(variable) || type->isDependentType() ||
      type->isUndeducedType() || type->isReferenceType() || type->isArrayType() ||
      type->isIncompleteType() || variable.isConstexpr() ||
      llvm::any_of(variable.attrs(), [](const Attr* it) { return !isa<UnusedAttr>(it); }))
    return false;
  const Expr* value = variable.getInit();
  if (type.isConstQualified() && type->isIntegralOrEnumerationType() && value &&
      !value->isValueDependent() && value->isCXX11ConstantExpr(ast))
    return false;
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const CXXDestructorDecl* destructor = record ? record->getDestructor() : nullptr;
  return (!destructor || destructor->getAccess() == AS_public) &&
         size_t(ast.getTypeAlignInChars(type).getQuantity()) <= carried_alignment;
}

/// False if it cannot be carried to the second half.
bool add_local(const Source& source, const DeclStmt& statement, const FunctionDecl& advice,
               Halves& halves) {
  const auto* variable =
      statement.isSingleDecl() ? dyn_cast<VarDecl>(statement.getSingleDecl()) : nullptr;
  if (!variable || !can_be_carried(*variable)) return false;
  const Unit& unit = source.unit;
  const Span declaration = source.span(statement.getSourceRange());
  const TokenIndex name = source.token(variable->getLocation());
  const auto type = spell(source.ast, variable->getType(), &advice, variable->getLocation());
  if (!type || unit.text(declaration.first - 1) == "]" ||
      !llvm::is_contained({"=", "(", "{", ";"}, unit.text(name + 1)) ||
      has_word(unit, {name + 1, declaration.last}, unit.text(name)) ||
      has_word(unit, halves.braces, "decltype"))
    return false;
  const size_t offset = llvm::alignTo(halves.carried, carried_alignment);
  halves.locals.push_back({declaration, name, *type, offset});
  halves.carried = offset + source.ast.getTypeSizeInChars(variable->getType()).getQuantity();
  return true;
}

std::optional<Halves> halves_of(const Source& source, const AdviceDeclaration& advice) {
  if (advice.body.proceeds != 1 || advice.body.is_indivisible || advice.body.uses_digest)
    return std::nullopt;
  const FunctionDecl* function = function_of(source.ast, advice);
  const auto* body = function ? dyn_cast_or_null<CompoundStmt>(function->getBody()) : nullptr;
  if (!body) return std::nullopt;
  const auto* middle = llvm::find_if(body->body(), is_proceeding);
  if (middle == body->body_end() || (isa<ReturnStmt>(*middle) && *middle != body->body_back()))
    return std::nullopt;
  for (const ParmVarDecl* parameter : function->parameters())
    if (!parameter->getType()->isReferenceType() && !parameter->getType()->isScalarType())
      return std::nullopt;

  const Span proceed = source.span((*middle)->getSourceRange());
  Halves halves{source.span(body->getSourceRange()), {proceed.first, proceed.last + 1}};
  const llvm::ArrayRef<Stmt*> first_half(body->body_begin(), middle);
  for (const Stmt* statement : first_half)
    if (const auto* declaration = dyn_cast<DeclStmt>(statement))
      if (!add_local(source, *declaration, *function, halves)) return std::nullopt;
  for (const Stmt* statement : first_half)
    if (!can_be_in_first_half(statement, *function, !halves.locals.empty())) return std::nullopt;
  return halves;
}

} // namespace

void Halver::halve(std::vector<Step>& steps, Reach reach) {
  std::vector<Step> halved;
  for (Step step : steps) {
    if (step.advice && step.timing() == Timing::around) {
      const AdviceDeclaration& advice = *step.advice->declared;
      const auto [entry, is_new] = halves_.try_emplace(&advice);
      if (is_new) entry->second = halves_of(source_, advice);
      const std::optional<Halves>& halves = entry->second;
      if (!halves) return;
      const BodyFacts needs = needs_of(step);
      if (!halves->locals.empty() || (halves->has_second() && !step.condition.empty()))
        step.carried = halves->carried;
      if (llvm::any_of(step.values, [](llvm::StringRef it) { return it.contains("result()"); }))
        return;
      if (reach == Reach::stateless_advice &&
          (step.carried || needs.uses_result || needs.uses_arguments || !step.values.empty()))
        return;
      step.part = Step::Part::first_half;
      if (halves->has_second()) {
        halved.push_back(step);
        step.part = Step::Part::second_half;
      }
    }
    halved.push_back(std::move(step));
  }
  steps = std::move(halved);
}

std::vector<Halves> Halver::used_by(llvm::ArrayRef<JoinPoint> points) const {
  std::map<TokenIndex, Halves> used;
  for (const JoinPoint& point : points)
    for (const Instance& instance : point.instances)
      for (const Step& step : instance.steps)
        if (step.part == Step::Part::first_half)
          if (const std::optional<Halves>& halves = halves_.at(step.advice->declared))
            used.try_emplace(halves->braces.first, *halves);
  const auto list = llvm::make_second_range(used);
  return {list.begin(), list.end()};
}

} // namespace hpcweave::weaver
