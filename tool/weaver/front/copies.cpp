#include "weaver/front/copies.hpp"

namespace hpcweave::weaver {

using namespace clang;

namespace {

bool is_copyable(QualType type, int depth) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition() || depth > 8) return true;
  const auto part_is_copyable = [&](QualType part) { return is_copyable(part, depth + 1); };
  const auto is_usable = [](const CXXConstructorDecl* it) {
    return it->isCopyConstructor() && !it->isDeleted() && it->getAccess() == AS_public;
  };
  if (record->needsImplicitCopyConstructor()
          ? !record->hasSimpleCopyConstructor() || record->hasUserDeclaredMoveOperation()
          : llvm::none_of(record->ctors(), is_usable))
    return false;
  // A container declares its copy constructor whatever it holds.
  if (const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(record))
    for (const TemplateArgument& argument : instance->getTemplateArgs().asArray())
      if (argument.getKind() == TemplateArgument::Type && !part_is_copyable(argument.getAsType()))
        return false;
  return llvm::all_of(record->fields(),
                      [&](auto* it) { return part_is_copyable(it->getType()); }) &&
         llvm::all_of(record->bases(), [&](auto& it) { return part_is_copyable(it.getType()); });
}

} // namespace

bool has_part(const ASTContext& ast, QualType type, llvm::function_ref<bool(QualType)> holds) {
  type = ast.getBaseElementType(type);
  if (holds(type)) return true;
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record && record->hasDefinition() &&
         (llvm::any_of(record->fields(),
                       [&](auto* it) { return has_part(ast, it->getType(), holds); }) ||
          llvm::any_of(record->bases(),
                       [&](auto& it) { return has_part(ast, it.getType(), holds); }));
}

bool is_copyable(QualType type) { return is_copyable(type, 0); }

Mobility mobility_of(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition()) return Mobility::moves;
  for (const CXXConstructorDecl* constructor : record->ctors()) {
    const bool is_usable = !constructor->isDeleted() && constructor->getAccess() == AS_public;
    if (constructor->isMoveConstructor() && (is_usable || !constructor->isDefaulted()))
      return is_usable ? Mobility::moves : Mobility::none;
  }
  if (record->hasSimpleMoveConstructor()) return Mobility::moves;
  if (!is_copyable(type, 0)) return Mobility::none;
  return record->hasTrivialCopyConstructor() ? Mobility::moves : Mobility::copies_instead;
}

bool passes_unnoticed(const ASTContext& ast, QualType type) {
  return type->isScalarType() || (type.isTriviallyCopyableType(ast) && is_copyable(type));
}

bool moves_unnoticed(const ASTContext& ast, QualType type) {
  const auto is_own = [&](const CXXMethodDecl* method) {
    const auto* constructor = dyn_cast<CXXConstructorDecl>(method);
    return (constructor ? constructor->isCopyOrMoveConstructor()
                        : isa<CXXDestructorDecl>(method)) &&
           (method->isUserProvided() || method->getAccess() != AS_public) &&
           !ast.getSourceManager().isInSystemHeader(method->getLocation());
  };
  return mobility_of(type) == Mobility::moves && !has_part(ast, type, [&](QualType part) {
           const CXXRecordDecl* record = part->getAsCXXRecordDecl();
           return record && record->hasDefinition() && llvm::any_of(record->methods(), is_own);
         });
}

} // namespace hpcweave::weaver
