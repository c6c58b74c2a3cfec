#include "weaver/front/data.hpp"

namespace hpcweave::weaver {

using namespace clang;

namespace {

OverloadedOperatorKind operator_of(const Expr& operation) {
  if (const auto* unary = dyn_cast<UnaryOperator>(&operation))
    return UnaryOperator::getOverloadedOperator(unary->getOpcode());
  if (const auto* binary = dyn_cast<BinaryOperator>(&operation))
    return binary->isLogicalOp() || binary->isCommaOp() || binary->isPtrMemOp()
               ? OO_None
               : BinaryOperator::getOverloadedOperator(binary->getOpcode());
  return isa<ArraySubscriptExpr>(operation) ? OO_Subscript : OO_None;
}

} // namespace

std::optional<NamedVariable> named_variable(const Expr& expression) {
  const Expr* name = expression.IgnoreParens();
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(name)) {
    const Expr* array = element->getLHS()->IgnoreImpCasts();
    return array->getType()->isArrayType() ? named_variable(*array) : std::nullopt;
  }
  const ValueDecl* named = nullptr;
  if (const auto* plain = dyn_cast<DeclRefExpr>(name); plain && !plain->isNonOdrUse())
    named = dyn_cast<VarDecl>(plain->getDecl());
  if (const auto* member = dyn_cast<MemberExpr>(name); member && !member->isNonOdrUse())
    named = member->getMemberDecl();
  if (!named || !named->getIdentifier() || named->getType()->isReferenceType()) return std::nullopt;
  const auto* field = dyn_cast<FieldDecl>(named);
  const auto* variable = dyn_cast<VarDecl>(named);
  if (field ? field->getParent()->isAnonymousStructOrUnion()
            : !variable || variable->isLocalVarDeclOrParm())
    return std::nullopt;
  return NamedVariable{named, name};
}

const FunctionDecl* BuiltinOperators::declaration_of(const Expr& operation) {
  const OverloadedOperatorKind kind = operator_of(operation);
  if (kind == OO_None || operation.getType()->isMemberPointerType()) return nullptr;
  std::vector<QualType> parameters;
  for (const Stmt* child : operation.children()) {
    const auto* operand = cast<Expr>(child);
    if (operand->refersToBitField() || operand->getType()->isFunctionType() ||
        operand->getType()->isVectorType() || isa<InitListExpr>(operand))
      return nullptr;
    parameters.push_back(ast_.getReferenceQualifiedType(operand));
  }
  if (const auto* unary = dyn_cast<UnaryOperator>(&operation); unary && unary->isPostfix())
    parameters.push_back(ast_.IntTy);

  const QualType type =
      ast_.getFunctionType(ast_.getReferenceQualifiedType(&operation), parameters, {});
  FunctionDecl*& function = declared_[{kind, type.getTypePtr()}];
  if (function) return function;
  function =
      FunctionDecl::Create(ast_, ast_.getTranslationUnitDecl(), {}, {},
                           ast_.DeclarationNames.getCXXOperatorName(kind), type, nullptr, SC_None);
  llvm::SmallVector<ParmVarDecl*> declared;
  for (const QualType parameter : parameters)
    declared.push_back(
        ParmVarDecl::Create(ast_, function, {}, {}, nullptr, parameter, nullptr, SC_None, nullptr));
  function->setParams(declared);
  return function;
}

} // namespace hpcweave::weaver
