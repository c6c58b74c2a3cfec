#include "weaver/front/names.hpp"

#include "weaver/front/walk.hpp"

#include <llvm/ADT/StringExtras.h>

namespace hpcweave::weaver {

using namespace clang;
using TypeKind = TypePattern::Kind;

namespace {

/// The class or namespace behind a typedef or an alias, and otherwise the declaration itself.
const NamedDecl* resolve(const NamedDecl* found) {
  if (const auto* alias = dyn_cast<TypedefNameDecl>(found))
    if (const TagDecl* tag = alias->getUnderlyingType()->getAsTagDecl()) return tag;
  return found;
}

std::string unqualified_name(const NamedDecl& entity) {
  if (const auto* tag = dyn_cast<TagDecl>(&entity); tag && tag->getTypedefNameForAnonDecl())
    return tag->getTypedefNameForAnonDecl()->getName().str();
  return entity.getDeclName() ? entity.getNameAsString() : "<unnamed>";
}

} // namespace

std::vector<const NamedDecl*> look_up(const ASTContext& ast, llvm::StringRef name) {
  std::vector<const NamedDecl*> found;
  const DeclContext* scope = ast.getTranslationUnitDecl();
  for (const llvm::StringRef part : llvm::split(name, "::")) {
    found.clear();
    if (!scope) break;
    for (const NamedDecl* declaration : scope->lookup(&ast.Idents.get(part)))
      found.push_back(declaration->getUnderlyingDecl());
    scope = found.empty() ? nullptr : dyn_cast<DeclContext>(resolve(found.front()));
    if (scope && !scope->isLookupContext()) scope = nullptr;
  }
  return found;
}

const NamedDecl* enclosing_entity(const Decl& declaration) {
  for (const DeclContext* scope = declaration.getDeclContext(); scope; scope = scope->getParent()) {
    const auto* entity = dyn_cast<NamedDecl>(scope);
    const auto* record = dyn_cast<CXXRecordDecl>(scope);
    if (entity && !(record && record->isLambda()) && !is_in_lambda_class(*entity)) return entity;
  }
  return nullptr;
}

llvm::ArrayRef<const NamedDecl*> Names::meanings(llvm::ArrayRef<NamePart> name) {
  const auto [entry, is_new] = meanings_.try_emplace(&name.back());
  if (is_new && llvm::none_of(name, [](const NamePart& part) { return part.template_arguments; }))
    entry->second = look_up(
        ast_,
        llvm::join(llvm::map_range(
                       name, [](const NamePart& part) -> llvm::StringRef { return part.text; }),
                   "::"));
  return entry->second;
}

bool Names::fits(const Pattern& pattern, const NamedDecl& entity) {
  if (const auto* function = dyn_cast<FunctionDecl>(&entity))
    return pattern.function && fits(*pattern.function, *function);
  if (!pattern.variable.empty()) {
    if (!isa<VarDecl, FieldDecl>(entity) || !fits(pattern.variable, &entity)) return false;
    const QualType type = cast<ValueDecl>(entity).getType();
    const auto* variable = dyn_cast<VarDecl>(&entity);
    return (!pattern.is_static_variable ||
            (variable && variable->getStorageClass() == SC_Static)) &&
           (fits(pattern.type, type) ||
            fits(pattern.type, ast_.getBaseElementType(type).getUnqualifiedType()));
  }
  if (pattern.function || !isa<TagDecl, NamespaceDecl>(entity)) return false;
  if (pattern.type.kind == TypeKind::any) return true;
  return pattern.type.kind == TypeKind::named && fits(pattern.type.name, &entity);
}

bool Names::fits(const FunctionPattern& pattern, const FunctionDecl& function) {
  // A constructor goes by any name of its class, as in "% std::ofstream::ofstream(...)".
  const llvm::ArrayRef<NamePart> name = pattern.name;
  const bool names_constructor = isa<CXXConstructorDecl>(function) && name.size() > 1 &&
                                 name.back().text == name.end()[-2].text;
  if (!(names_constructor ? fits(name.drop_back(), enclosing_entity(function))
                          : fits(name, &function)))
    return false;
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  if (pattern.is_static && !function.isStatic()) return false;
  if (pattern.is_virtual && !(method && method->isVirtual())) return false;
  if (pattern.is_const && !(method && method->isConst())) return false;
  if (pattern.is_volatile && !(method && method->isVolatile())) return false;
  const auto* type = function.getType()->getAs<FunctionProtoType>();
  return type && fits(pattern.parameters, *type) &&
         (fits(pattern.result, function.getReturnType()) ||
          fits(pattern.result, function.getReturnType().getUnqualifiedType()));
}

bool Names::fits(llvm::ArrayRef<NamePart> name, const NamedDecl* entity) {
  while (name.size() > 1 && name.back().is_any_scopes() && name.end()[-2].is_any_scopes())
    name = name.drop_back();
  if (!name.empty() && name.back().is_any_scopes())
    return fits(name.drop_back(), entity) || (entity && fits(name, enclosing_entity(*entity)));
  if (!entity) return name.empty();

  if (!name.empty()) {
    if (fits(name.back(), *entity) && fits(name.drop_back(), enclosing_entity(*entity)))
      return true;
    for (const NamedDecl* meaning : meanings(name))
      if (resolve(meaning)->getCanonicalDecl() == entity->getCanonicalDecl()) return true;
  }
  // As in C++, these need not be named.
  const auto* space = dyn_cast<NamespaceDecl>(entity);
  return space && (space->isInline() || space->isAnonymousNamespace()) &&
         fits(name, enclosing_entity(*entity));
}

bool Names::fits(const NamePart& part, const NamedDecl& entity) {
  if (part.converts_to) {
    const auto* conversion = dyn_cast<CXXConversionDecl>(&entity);
    return conversion && fits(*part.converts_to, conversion->getConversionType());
  }
  const bool fits_name = entity.getIdentifier() ? fits_glob(part.text, entity.getName())
                                                : fits_glob(part.text, unqualified_name(entity));
  return fits_name &&
         (!part.template_arguments || fits_template_arguments(*part.template_arguments, entity));
}

bool Names::fits_template_arguments(const ListPattern& list, const NamedDecl& entity) {
  const TemplateArgumentList* given = nullptr;
  const TemplateDecl* primary = nullptr;
  if (const auto* record = dyn_cast<ClassTemplateSpecializationDecl>(&entity)) {
    given = &record->getTemplateArgs();
    primary = record->getSpecializedTemplate();
  } else if (const auto* function = dyn_cast<FunctionDecl>(&entity)) {
    given = function->getTemplateSpecializationArgs();
    primary = function->getPrimaryTemplate();
  }
  if (!given) return entity.getDescribedTemplate() && list.open && list.items.empty();

  llvm::SmallVector<TemplateArgument> arguments;
  bool has_pack = false;
  for (const TemplateArgument& argument : given->asArray()) {
    has_pack |= argument.getKind() == TemplateArgument::Pack;
    if (argument.getKind() == TemplateArgument::Pack)
      llvm::append_range(arguments, argument.pack_elements());
    else
      arguments.push_back(argument);
  }
  // Arguments that have defaults may be left out.
  const size_t required =
      has_pack ? arguments.size() : primary->getTemplateParameters()->getMinRequiredArguments();
  if (list.items.size() > arguments.size() || (!list.open && list.items.size() < required))
    return false;
  return llvm::all_of(llvm::zip(list.items, arguments),
                      [&](const auto& pair) { return fits(std::get<0>(pair), std::get<1>(pair)); });
}

bool Names::fits(const TypePattern& pattern, const TemplateArgument& argument) {
  if (argument.getKind() == TemplateArgument::Type) return fits(pattern, argument.getAsType());
  if (argument.getKind() == TemplateArgument::Integral && pattern.kind == TypeKind::value)
    return llvm::toString(argument.getAsIntegral(), 10) == pattern.text;
  if (pattern.kind != TypeKind::named) return pattern.kind == TypeKind::any;
  if (argument.getKind() == TemplateArgument::Template)
    return fits(pattern.name, argument.getAsTemplate().getAsTemplateDecl());
  return argument.getKind() == TemplateArgument::Integral &&
         llvm::any_of(meanings(pattern.name), [&](const NamedDecl* meaning) {
           const auto* enumerator = dyn_cast<EnumConstantDecl>(meaning);
           return enumerator &&
                  llvm::APSInt::isSameValue(enumerator->getInitVal(), argument.getAsIntegral());
         });
}

bool Names::fits(const ListPattern& list, const FunctionProtoType& function) {
  const size_t count = function.getNumParams();
  if (list.open ? list.items.size() > count : list.items.size() != count || function.isVariadic())
    return false;
  for (auto [pattern, type] : llvm::zip(list.items, function.param_types()))
    if (!fits_ignoring_qualifiers(pattern, type.getCanonicalType())) return false;
  return true;
}

bool Names::fits(const TypePattern& pattern, QualType type) {
  type = type.getCanonicalType();
  const bool is_const = type.isConstQualified(), is_volatile = type.isVolatileQualified();
  if (pattern.kind == TypeKind::any)
    return (is_const || !pattern.is_const) && (is_volatile || !pattern.is_volatile);
  if (pattern.kind != TypeKind::array &&
      (pattern.is_const != is_const || pattern.is_volatile != is_volatile))
    return false;
  return fits_ignoring_qualifiers(pattern, type);
}

bool Names::fits_ignoring_qualifiers(const TypePattern& pattern, QualType type) {
  switch (pattern.kind) {
  case TypeKind::any: return true;
  case TypeKind::value: return false;
  case TypeKind::builtin:
    return type->isBuiltinType() &&
           type.getUnqualifiedType().getAsString(ast_.getPrintingPolicy()) == pattern.text;
  case TypeKind::named:
    for (const NamedDecl* meaning : meanings(pattern.name))
      if (const auto* alias = dyn_cast<TypedefNameDecl>(meaning))
        return ast_.hasSameUnqualifiedType(alias->getUnderlyingType(), type);
    return type->getAsTagDecl() && fits(pattern.name, type->getAsTagDecl());
  case TypeKind::pointer:
    return type->isPointerType() && fits(*pattern.inner, type->getPointeeType());
  case TypeKind::lvalue_reference:
    return type->isLValueReferenceType() && fits(*pattern.inner, type->getPointeeType());
  case TypeKind::rvalue_reference:
    return type->isRValueReferenceType() && fits(*pattern.inner, type->getPointeeType());
  case TypeKind::array: {
    const ConstantArrayType* array = ast_.getAsConstantArrayType(type);
    return array && fits_glob(pattern.text, std::to_string(array->getZExtSize())) &&
           fits(*pattern.inner, array->getElementType());
  }
  case TypeKind::function: {
    const auto* function = type->getAs<FunctionProtoType>();
    return function && fits(*pattern.inner, function->getReturnType()) &&
           fits(pattern.parameters, *function);
  }
  }
  return false;
}

} // namespace hpcweave::weaver
