#include "survey.hpp"

#include "knowledge.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/CXXInheritance.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>

namespace hpcweave::safety {
namespace {

using namespace clang;

void for_each_declaration_in(const Decl& declaration, llvm::function_ref<void(const Decl&)> visit) {
  if (author_of(declaration) == Author::system) return;
  const auto descend = [&](const auto& members) {
    for (const Decl* member : members) for_each_declaration_in(*member, visit);
  };
  if (const auto* pattern = dyn_cast<FunctionTemplateDecl>(&declaration))
    return pattern->isCanonicalDecl() ? descend(pattern->specializations()) : void();
  if (const auto* pattern = dyn_cast<ClassTemplateDecl>(&declaration))
    return pattern->isCanonicalDecl() ? descend(pattern->specializations()) : void();
  if (const auto* pattern = dyn_cast<VarTemplateDecl>(&declaration))
    return pattern->isCanonicalDecl() ? descend(pattern->specializations()) : void();
  if (const auto* friendship = dyn_cast<FriendDecl>(&declaration))
    if (const auto* function = dyn_cast_or_null<FunctionDecl>(friendship->getFriendDecl()))
      return for_each_declaration_in(*function, visit);

  if (declaration.isTemplated()) return;
  visit(declaration);
  if (const auto* scope = dyn_cast<DeclContext>(&declaration)) descend(scope->decls());
}

/// False if `value` points to anything but functions.
bool collect_functions(const APValue& value, std::vector<const FunctionDecl*>& found) {
  if (value.isLValue() && !value.isNullPointer()) {
    found.push_back(
        dyn_cast_or_null<FunctionDecl>(value.getLValueBase().dyn_cast<const ValueDecl*>()));
    return found.back() != nullptr;
  }
  std::vector<const APValue*> parts;
  if (value.isArray()) {
    for (unsigned i = 0; i < value.getArrayInitializedElts(); ++i)
      parts.push_back(&value.getArrayInitializedElt(i));
    if (value.hasArrayFiller()) parts.push_back(&value.getArrayFiller());
  } else if (value.isStruct()) {
    for (unsigned i = 0; i < value.getStructNumBases(); ++i)
      parts.push_back(&value.getStructBase(i));
    for (unsigned i = 0; i < value.getStructNumFields(); ++i)
      parts.push_back(&value.getStructField(i));
  }
  return !value.isUnion() && !value.isMemberPointer() &&
         llvm::all_of(parts, [&](const APValue* part) { return collect_functions(*part, found); });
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

void for_each_declaration(const ASTContext& unit, llvm::function_ref<void(const Decl&)> visit) {
  for (const Decl* declaration : unit.getTranslationUnitDecl()->decls())
    for_each_declaration_in(*declaration, visit);
}

void for_each_function(const ASTContext& unit,
                       llvm::function_ref<void(const FunctionDecl&)> visit) {
  for_each_declaration(unit, [&](const Decl& declaration) {
    if (const auto* function = dyn_cast<FunctionDecl>(&declaration))
      if (function->doesThisDeclarationHaveABody()) visit(*function);
  });
}

/// Whoever makes a std::function, even inside the library, instantiates its constructor template.
void for_each_wrapped_callable(const ASTContext& unit,
                               llvm::function_ref<void(QualType, QualType, SourceLocation)> visit) {
  const auto visit_constructors = [&](const CXXRecordDecl& wrapper) {
    for (const Decl* member : wrapper.decls()) {
      const auto* pattern = dyn_cast<FunctionTemplateDecl>(member);
      if (!pattern || !isa<CXXConstructorDecl>(pattern->getTemplatedDecl())) continue;
      for (const FunctionDecl* made : pattern->specializations())
        if (made->isUsed())
          visit(cast<CXXMethodDecl>(made)->getFunctionObjectParameterType(),
                made->getParamDecl(0)->getType().getNonReferenceType(),
                made->getPointOfInstantiation());
    }
  };
  for (const NamedDecl* space : unit.getTranslationUnitDecl()->lookup(&unit.Idents.get("std")))
    if (const auto* library = dyn_cast<NamespaceDecl>(space))
      for (const char* name : {"function", "move_only_function"})
        if (const auto* wrappers =
                library->lookup(&unit.Idents.get(name)).find_first<ClassTemplateDecl>())
          for (const CXXRecordDecl* wrapper : wrappers->specializations())
            visit_constructors(*wrapper);
}

std::vector<const Expr*> callables_handed_to_templates(const ASTContext& unit, QualType type) {
  std::vector<const Expr*> found;
  for_each_function(unit, [&](const FunctionDecl& caller) {
    if (author_of(caller) != Author::user) return;
    for_each_argument_of_a_template(caller.getBody(), [&](const Expr& argument) {
      if (!unit.hasSameUnqualifiedType(without_pointer(argument.getType()), without_pointer(type)))
        return;
      // One template may pass on to the next what it was handed itself.
      const auto* name = dyn_cast<DeclRefExpr>(argument.IgnoreUnlessSpelledInSource());
      const bool is_passed_on = is_instantiated(caller) && name &&
                                isa<ParmVarDecl>(name->getDecl()) &&
                                name->getType()->getAs<SubstTemplateTypeParmType>() != nullptr;
      if (!is_passed_on) found.push_back(&argument);
    });
  });
  return found;
}

std::vector<QualType> callables_carried_by(QualType type) {
  llvm::SmallSetVector<const Type*, 16> reached;
  const auto reach = [&](QualType part) {
    reached.insert(part.getCanonicalType()->getBaseElementTypeUnsafe());
    return false;
  };
  reach(type);
  std::vector<QualType> callables;
  for (std::size_t i = 0; i < reached.size(); ++i) {
    const QualType next(reached[i], 0);
    if (next->isFunctionPointerType() || next->isMemberFunctionPointerType() ||
        next->isFunctionReferenceType() || is_type_erased_callable(next))
      callables.push_back(next);
    if (!next->getPointeeType().isNull()) reach(next->getPointeeType());
    if (const auto* function = next->getAs<FunctionProtoType>()) {
      reach(function->getReturnType());
      llvm::for_each(function->param_types(), reach);
    }
    const RecordDecl* record = next->getAsRecordDecl();
    if (const auto* instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(record))
      any_type_among(instance->getTemplateArgs().asArray(), reach);
    record = record ? record->getDefinition() : nullptr;
    if (!record || is_in_standard_library(*record) || author_of(*record) == Author::hpcweave)
      continue;
    for (const FieldDecl* field : record->fields()) reach(field->getType());
    if (const auto* derived = dyn_cast<CXXRecordDecl>(record))
      for (const CXXBaseSpecifier& base : derived->bases()) reach(base.getType());
  }
  return callables;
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

const FunctionDecl& behind_pointer(const FunctionDecl& function) {
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): declarations are never temporaries.
  if (!method || !method->isLambdaStaticInvoker()) return function;
  const CXXMethodDecl* lambda = method->getParent()->getLambdaCallOperator();
  FunctionTemplateDecl* generic = lambda->getDescribedFunctionTemplate();
  if (!generic) return *lambda;
  void* position = nullptr;
  return *generic->findSpecialization(method->getTemplateSpecializationArgs()->asArray(), position);
}

std::vector<const FunctionDecl*> functions_in_constant(const NamedDecl* table) {
  const auto* variable = dyn_cast_or_null<VarDecl>(table);
  if (!variable || isa<ParmVarDecl>(variable) ||
      !variable->getType().isConstant(variable->getASTContext()))
    return {};
  variable = variable->getInitializingDeclaration();
  const APValue* value = variable && variable->hasInit() ? variable->evaluateValue() : nullptr;
  std::vector<const FunctionDecl*> found;
  if (!value || !collect_functions(*value, found)) return {};
  return found;
}

std::vector<const FunctionDecl*> used_call_operators(QualType callable) {
  const CXXRecordDecl* record = callable->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition()) return {};
  std::vector<const FunctionDecl*> found;
  const auto is_used = [](const FunctionDecl* function) { return function->isUsed(); };
  const auto name = record->getASTContext().DeclarationNames.getCXXOperatorName(OO_Call);
  for (const NamedDecl* member : record->lookup(name)) {
    if (const auto* generic = dyn_cast<FunctionTemplateDecl>(member))
      llvm::copy_if(generic->specializations(), std::back_inserter(found), is_used);
    else if (const auto* plain = dyn_cast<FunctionDecl>(member); plain && is_used(plain))
      found.push_back(plain);
  }
  for (const CXXBaseSpecifier& base : record->bases())
    llvm::append_range(found, used_call_operators(base.getType()));
  return found;
}

std::vector<std::pair<const CXXMethodDecl*, const CXXMethodDecl*>>
final_overriders(const CXXRecordDecl& record) {
  CXXFinalOverriderMap overriders;
  record.getFinalOverriders(overriders);
  std::vector<std::pair<const CXXMethodDecl*, const CXXMethodDecl*>> pairs;
  for (const auto& [method, by_subobject] : overriders)
    for (const auto& [subobject, candidates] : by_subobject)
      for (const UniqueVirtualMethod& candidate : candidates)
        pairs.emplace_back(method, candidate.Method);
  return pairs;
}

bool is_defined_on_use(const FunctionDecl& function) {
  return function.isInlined() || function.isImplicitlyInstantiable();
}

bool is_instantiated(const FunctionDecl& function) {
  for (const DeclContext* scope = &function; scope; scope = scope->getParent())
    if (const auto* outer = dyn_cast<FunctionDecl>(scope))
      if (outer->getTemplateInstantiationPattern(/*ForDefinition=*/false)) return true;
  return false;
}

} // namespace hpcweave::safety
