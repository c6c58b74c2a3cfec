#include "self_containment.hpp"

#include "knowledge.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/Builtins.h>

namespace hpcweave::safety {

using namespace clang;

namespace {

/// Whether a constant of this type never changes, and leads to nothing that might.
bool holds_only_values(QualType type) {
  if (type.isVolatileQualified()) return false;
  const Type* element = type->getBaseElementTypeUnsafe();
  const CXXRecordDecl* record = element->getAsCXXRecordDecl();
  if (!record) return element->isArithmeticType() || element->isEnumeralType();
  return record->hasDefinition() && !record->hasMutableFields() && !record->isPolymorphic() &&
         llvm::all_of(record->fields(),
                      [](auto* it) { return holds_only_values(it->getType()); }) &&
         llvm::all_of(record->bases(), [](auto& it) { return holds_only_values(it.getType()); });
}

/// Follows calls from the functions that it starts with.
class Reach {
public:
  explicit Reach(std::vector<const FunctionDecl*> functions) : waiting_(std::move(functions)) {}

  bool is_self_contained() {
    while (!waiting_.empty()) {
      const FunctionDecl* function = waiting_.back();
      waiting_.pop_back();
      if (seen_.insert(function).second && !allows(*function)) return false;
    }
    return true;
  }

private:
  static bool depends_on_operands_alone(const FunctionDecl& function) {
    const unsigned builtin = function.getBuiltinID();
    const Builtin::Context& builtins = function.getASTContext().BuiltinInfo;
    return function.hasAttr<ConstAttr>() || is_marked_self_contained(function) ||
           (builtin != 0 &&
            (builtins.isConst(builtin) || builtins.isConstWithoutErrnoAndExceptions(builtin) ||
             builtin == Builtin::BI__builtin_is_constant_evaluated ||
             builtin == Builtin::BI__builtin_unreachable));
  }

  bool allows(const FunctionDecl& function) {
    if (function.isTrivial()) return true;
    if (depends_on_operands_alone(function)) return !function.getReturnType()->isPointerType();
    const FunctionDecl* definition = nullptr;
    const Stmt* body = function.getBody(definition);
    if (!body || !allows(body)) return false;
    const auto* constructor = dyn_cast<CXXConstructorDecl>(definition);
    return !constructor ||
           llvm::all_of(constructor->inits(), [&](auto* it) { return allows(it->getInit()); });
  }

  static bool allows_use_of(const ValueDecl* used) {
    if (const auto* binding = dyn_cast<BindingDecl>(used)) used = binding->getDecomposedDecl();
    const auto* variable = dyn_cast<VarDecl>(used);
    if (!variable) return true;
    const QualType type = variable->getType();
    if (variable->hasLocalStorage()) return true;
    return variable->getTLSKind() == VarDecl::TLS_None &&
           type.isConstant(variable->getASTContext()) && holds_only_values(type);
  }

  bool allows(const Stmt* code) {
    if (!code || isa<UnaryExprOrTypeTraitExpr, ConstantExpr>(code)) return true;
    if (isa<CXXThrowExpr, CXXNewExpr, CXXDeleteExpr, CXXBindTemporaryExpr, CXXDynamicCastExpr,
            CXXInheritedCtorInitExpr, AsmStmt>(code))
      return false;
    if (const auto* name = dyn_cast<DeclRefExpr>(code))
      // A local constant needs no capture, and may point or refer to a global.
      return allows_use_of(name->getDecl()) && (name->isNonOdrUse() != NOUR_Constant ||
                                                holds_only_values(name->getDecl()->getType()));
    if (const auto* given = dyn_cast<CXXDefaultArgExpr>(code)) return allows(given->getExpr());
    if (const auto* given = dyn_cast<CXXDefaultInitExpr>(code)) return allows(given->getExpr());
    return allows_itself(*code) &&
           llvm::all_of(code->children(), [&](const Stmt* part) { return allows(part); });
  }

  bool allows_itself(const Stmt& code) {
    // An argument's members may point to anything.
    if (const auto* member = dyn_cast<MemberExpr>(&code)) {
      const auto* field = dyn_cast<FieldDecl>(member->getMemberDecl());
      return field ? holds_only_values(field->getType()) : allows_use_of(member->getMemberDecl());
    }
    if (const auto* conversion = dyn_cast<CastExpr>(&code))
      return conversion->getCastKind() != CK_IntegralToPointer;
    if (const auto* list = dyn_cast<InitListExpr>(&code)) return allows(list->getArrayFiller());
    if (const auto* declarations = dyn_cast<DeclStmt>(&code))
      return llvm::none_of(declarations->decls(), [](const Decl* it) {
        return isa<VarDecl>(it) && cast<VarDecl>(it)->getType().isDestructedType();
      });
    if (const auto* construction = dyn_cast<CXXConstructExpr>(&code))
      waiting_.push_back(construction->getConstructor());
    if (const auto* call = dyn_cast<CallExpr>(&code)) {
      const auto* method = dyn_cast_or_null<CXXMethodDecl>(call->getDirectCallee());
      if (!call->getDirectCallee() || (method && method->isVirtual())) return false;
      waiting_.push_back(call->getDirectCallee());
    }
    return true;
  }

  std::vector<const FunctionDecl*> waiting_;
  llvm::DenseSet<const FunctionDecl*> seen_;
};

} // namespace

void add_call_operators(const CXXRecordDecl& record, std::vector<const FunctionDecl*>& found) {
  const auto name = record.getASTContext().DeclarationNames.getCXXOperatorName(OO_Call);
  for (const NamedDecl* member : record.lookup(name)) {
    if (const auto* generic = dyn_cast<FunctionTemplateDecl>(member))
      llvm::copy_if(generic->specializations(), std::back_inserter(found),
                    [](const FunctionDecl* it) { return it->isUsed() || it->hasBody(); });
    else if (const auto* plain = dyn_cast<FunctionDecl>(member))
      found.push_back(plain);
  }
  for (const CXXBaseSpecifier& base : record.bases())
    add_call_operators(*base.getType()->getAsCXXRecordDecl(), found);
}

bool is_self_contained_if_callable(QualType argument) {
  const QualType type = argument.getNonReferenceType();
  if (type->isFunctionType() || type->isFunctionPointerType()) return false;
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition()) return !record;
  std::vector<const FunctionDecl*> operators;
  add_call_operators(*record, operators);
  // A class may be called through its conversion to a function pointer.
  if (operators.empty())
    return llvm::none_of(record->getVisibleConversionFunctions(), [](const NamedDecl* it) {
      return it->getAsFunction() && it->getAsFunction()->getReturnType()->isFunctionPointerType();
    });
  return holds_only_values(type) && Reach(std::move(operators)).is_self_contained();
}

} // namespace hpcweave::safety
