#include "survey.hpp"

#include "knowledge.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>

namespace hpcweave::safety {
namespace {

using namespace clang;

void for_each_function_in(const Decl& declaration,
                          llvm::function_ref<void(const FunctionDecl&)> visit) {
  if (author_of(declaration) == Author::system) return;
  const auto descend = [&](const auto& members) {
    for (const Decl* member : members) for_each_function_in(*member, visit);
  };
  if (const auto* pattern = dyn_cast<FunctionTemplateDecl>(&declaration))
    return pattern->isCanonicalDecl() ? descend(pattern->specializations()) : void();
  if (const auto* pattern = dyn_cast<ClassTemplateDecl>(&declaration))
    return pattern->isCanonicalDecl() ? descend(pattern->specializations()) : void();

  const auto* scope = dyn_cast<DeclContext>(&declaration);
  if (!scope || scope->isDependentContext()) return;
  if (const auto* function = dyn_cast<FunctionDecl>(scope))
    if (function->doesThisDeclarationHaveABody()) visit(*function);
  descend(scope->decls());
}

void for_each_argument_of_a_template(const Stmt* statement,
                                     llvm::function_ref<void(const Expr&)> visit) {
  if (!statement || isa<LambdaExpr>(statement)) return;
  if (const auto* attributed = dyn_cast<AttributedStmt>(statement))
    if (is_vouched_for(*attributed)) return;

  const auto hand_over = [&](const FunctionDecl* callee, const auto& arguments) {
    if (!callee || !is_instantiated(*callee) || author_of(*callee) == Author::system) return;
    for (const Expr* argument : arguments) visit(*argument);
  };
  if (const auto* call = dyn_cast<CallExpr>(statement))
    hand_over(call->getDirectCallee(), call->arguments());
  if (const auto* construction = dyn_cast<CXXConstructExpr>(statement))
    hand_over(construction->getConstructor(), construction->arguments());
  for (const Stmt* child : statement->children()) for_each_argument_of_a_template(child, visit);
}

QualType without_pointer(QualType type) {
  return type->isFunctionPointerType() ? type->getPointeeType() : type;
}

} // namespace

void for_each_function(const ASTContext& unit,
                       llvm::function_ref<void(const FunctionDecl&)> visit) {
  for (const Decl* declaration : unit.getTranslationUnitDecl()->decls())
    for_each_function_in(*declaration, visit);
}

std::vector<const Expr*> callables_handed_to_templates(const ASTContext& unit, QualType type) {
  std::vector<const Expr*> found;
  for_each_function(unit, [&](const FunctionDecl& caller) {
    if (author_of(caller) != Author::user) return;
    for_each_argument_of_a_template(caller.getBody(), [&](const Expr& argument) {
      if (!unit.hasSameUnqualifiedType(without_pointer(argument.getType()), without_pointer(type)))
        return;
      // Otherwise, one template passes on to the next what it was handed itself.
      if (named_function(argument) || !is_instantiated(caller)) found.push_back(&argument);
    });
  });
  return found;
}

const FunctionDecl* named_function(const Expr& value) {
  const Expr* plain = value.IgnoreUnlessSpelledInSource();
  if (const auto* address = dyn_cast<UnaryOperator>(plain))
    return address->getOpcode() == UO_AddrOf ? named_function(*address->getSubExpr()) : nullptr;
  const auto* name = dyn_cast<DeclRefExpr>(plain);
  if (!name) return nullptr;
  const auto* constant = dyn_cast<VarDecl>(name->getDecl());
  if (!constant) return dyn_cast<FunctionDecl>(name->getDecl());

  const QualType type = constant->getType();
  if (!type.isConstQualified() || !type->isFunctionPointerType() || isa<ParmVarDecl>(constant) ||
      !constant->hasInit())
    return nullptr;
  const APValue* known = constant->evaluateValue();
  if (!known || !known->isLValue()) return nullptr;
  return dyn_cast_or_null<FunctionDecl>(known->getLValueBase().dyn_cast<const ValueDecl*>());
}

bool is_instantiated(const FunctionDecl& function) {
  for (const DeclContext* scope = &function; scope; scope = scope->getParent())
    if (const auto* outer = dyn_cast<FunctionDecl>(scope))
      if (outer->getTemplateInstantiationPattern(/*ForDefinition=*/false)) return true;
  return false;
}

} // namespace hpcweave::safety
