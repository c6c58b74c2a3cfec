#include "weaver/front/locals.hpp"

#include "weaver/front/copies.hpp"
#include "weaver/front/spelling.hpp"
#include "weaver/front/walk.hpp"

#include <llvm/ADT/Sequence.h>

namespace hpcweave::weaver {

using namespace clang;

namespace {

/// What <hpcweave/weaving/halves.hpp> aligns the carried bytes to.
constexpr size_t carried_alignment = 16;
/// For a type that depends on the join point. A larger object goes to the heap.
constexpr size_t dependent_size = 64;

bool is_constant(const VarDecl& variable) {
  const Expr* value = variable.getInit();
  return variable.isConstexpr() ||
         (variable.getType().isConstQualified() &&
          variable.getType()->isIntegralOrEnumerationType() && value &&
          !value->isValueDependent() && value->isCXX11ConstantExpr(variable.getASTContext()));
}

/// Whether it keeps a temporary alive, or might in some instantiation.
bool may_extend_a_temporary(const VarDecl& variable) {
  const Expr* value = variable.getInit();
  bool extends = false;
  for_each_own_statement(value, [&](const Stmt& part) {
    const auto* temporary = dyn_cast<MaterializeTemporaryExpr>(&part);
    extends |= temporary && temporary->getExtendingDecl();
  });
  const QualType type = variable.getType();
  if (extends || !type->isReferenceType() || !value || !value->isTypeDependent()) return extends;
  const auto* unary = dyn_cast<UnaryOperator>(value);
  const auto* overloaded = dyn_cast<CXXOperatorCallExpr>(value);
  const bool is_pointee =
      (unary && unary->getOpcode() == UO_Deref) ||
      (overloaded && overloaded->getOperator() == OO_Star && overloaded->getNumArgs() == 1);
  const bool binds_rvalues =
      type->isRValueReferenceType() || type->getPointeeType().isConstQualified();
  return binds_rvalues && !(is_pointee && type->getContainedAutoType());
}

/// Whether `new` can make it from the same text, and nothing need destroy it.
bool is_plain_array(const VarDecl& array) {
  const QualType type = array.getType();
  return type->isConstantArrayType() && !type->isDependentType() && !type.isDestructedType() &&
         !llvm::isa_and_nonnull<StringLiteral>(array.getInit());
}

/// Whether a dependent type is neither a reference nor an array, whatever the join point.
bool is_always_object(QualType type) {
  if (const auto* member = type->getAs<DependentNameType>())
    return llvm::is_contained({"Result", "That", "Target"}, member->getIdentifier()->getName());
  const auto* instance = type.getCanonicalType()->getAs<TemplateSpecializationType>();
  return type->isPointerType() || instance;
}

} // namespace

bool is_inert(const DeclStmt& statement) {
  return llvm::all_of(statement.decls(), [](const Decl* declaration) {
    const auto* variable = dyn_cast<VarDecl>(declaration);
    return !variable || !variable->hasLocalStorage() || is_constant(*variable);
  });
}

bool Locals::add(const DeclStmt& statement, std::vector<Local>& list) {
  const Unit& unit = source_.unit;
  Span rest = source_.span(statement.getSourceRange());
  if (unit.text(rest.first - 1) == "]") return false;
  for (const auto* at = statement.decl_begin(); at != statement.decl_end(); ++at) {
    const auto* variable = dyn_cast<VarDecl>(*at);
    if (!variable || (variable->getType()->isDependentType() && !statement.isSingleDecl()))
      return false;
    Span declaration = rest;
    if (std::next(at) != statement.decl_end()) {
      declaration.last = source_.token((*std::next(at))->getLocation());
      while (unit.text(declaration.last) != ",") --declaration.last;
      rest.first = declaration.last + 1;
    }
    const TokenIndex name = source_.token(variable->getLocation());
    TokenIndex next = name + 1;
    while (unit.text(next) == "[" && variable->getType()->isArrayType())
      next = unit.closer_of(next) + 1;
    if (!llvm::is_contained({"=", "(", "{", ",", ";"}, unit.text(next)) ||
        has_word({name + 1, declaration.last}, unit.text(name)) ||
        !add(*variable, declaration, list))
      return false;
  }
  return true;
}

bool Locals::add(const ParmVarDecl& parameter, std::vector<Local>& list) {
  // Each round is given the argument anew.
  const TokenIndex name = source_.token(parameter.getLocation());
  return moves_unnoticed(source_.ast, parameter.getType()) && add(parameter, {name, name}, list);
}

bool Locals::add(const VarDecl& variable, Span declaration, std::vector<Local>& list) {
  const QualType type = variable.getType();
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const CXXDestructorDecl* destructor = record ? record->getDestructor() : nullptr;
  if (!variable.hasLocalStorage() || isa<DecompositionDecl>(variable) ||
      (type->isArrayType() && !is_plain_array(variable)) || is_constant(variable) ||
      may_extend_a_temporary(variable) || (destructor && destructor->getAccess() != AS_public) ||
      llvm::any_of(variable.attrs(), [](const Attr* it) { return !isa<UnusedAttr>(it); }) ||
      has_word(source_.span(advice_.getBody()->getSourceRange()), "decltype"))
    return false;

  Local local{declaration, source_.token(variable.getLocation()), "", type->isReferenceType()};
  const std::optional<std::string> text = type_of(variable, local);
  if (!text) return false;
  local.type = *text;
  local.offset = llvm::alignTo(size_, carried_alignment);
  local.size = local.is_reference        ? carried_alignment
               : type->isDependentType() ? dependent_size
                                         : source_.ast.getTypeSizeInChars(type).getQuantity();
  local.size = llvm::alignTo(local.size, carried_alignment);
  size_ = local.offset + local.size;
  list.push_back(std::move(local));
  return true;
}

std::optional<std::string> Locals::type_of(const VarDecl& variable, const Local& local) const {
  const Unit& unit = source_.unit;
  const QualType type = variable.getType().getNonReferenceType();
  if (!type->isDependentType() && !type->isUndeducedType())
    return spell(source_.ast, type, &advice_, variable.getLocation());
  if (!type->getContainedAutoType()) {
    if (local.is_reference)
      return "std::remove_reference_t<" + unit.spelling({local.declaration.first, local.name - 1}) +
             ">";
    if (!is_always_object(type)) return std::nullopt;
    return unit.spelling({local.declaration.first, local.name - 1});
  }

  const bool is_pointer = type->isPointerType() && !local.is_reference;
  const QualType deduced = is_pointer ? type->getPointeeType() : type;
  if (!isa<AutoType>(deduced.getTypePtr()) || unit.text(local.name + 1) != "=" ||
      unit.text(local.name + 2) == "{")
    return std::nullopt;
  std::string text = std::string(local.is_reference ? "std::remove_reference_t" : "std::decay_t") +
                     "<decltype((" + unit.spelling({local.name + 2, local.declaration.last - 1}) +
                     "))>";
  if (is_pointer && deduced.isConstQualified()) text = "const std::remove_pointer_t<" + text + ">*";
  return text + (type.isConstQualified() ? " const" : "");
}

bool Locals::has_word(Span span, llvm::StringRef word) const {
  return llvm::any_of(llvm::seq_inclusive(span.first, span.last),
                      [&](TokenIndex at) { return source_.unit.text(at) == word; });
}

} // namespace hpcweave::weaver
