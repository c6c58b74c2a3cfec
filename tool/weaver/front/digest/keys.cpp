#include "weaver/front/digest/keys.hpp"

#include "safety/knowledge.hpp"
#include "weaver/front/intrinsics.hpp"
#include "weaver/text.hpp"

#include <llvm/Support/Path.h>

namespace hpcweave::weaver::digest {

using namespace clang;

namespace {

std::string text_of(QualType type) {
  PrintingPolicy policy{LangOptions()};
  policy.AnonymousTagLocations = false;
  // One unit may declare as a class what another defines as a struct.
  policy.SuppressTagKeyword = true;
  return type.getCanonicalType().getUnqualifiedType().getAsString(policy);
}

/// Without `const`, `noexcept` and the like.
std::string parameters_of(QualType function) {
  std::string text;
  if (const auto* prototype = function->getAs<FunctionProtoType>())
    for (const QualType parameter : prototype->param_types()) text += text_of(parameter) + ",";
  return "(" + text + ")";
}

std::string scoped_name(const NamedDecl& declaration) {
  std::string name = declaration.getNameAsString();
  bool is_in_c_struct = false;
  for (const DeclContext* scope = declaration.getDeclContext(); scope; scope = scope->getParent()) {
    const auto* tag = dyn_cast<TagDecl>(scope);
    // In C, a structure that has a name is no part of one around it.
    if (tag && is_in_c_struct) continue;
    const auto* record = dyn_cast<CXXRecordDecl>(scope);
    is_in_c_struct =
        record && record->getIdentifier() && record->hasDefinition() && record->isCLike();
    const NamedDecl* named = tag && tag->getTypedefNameForAnonDecl()
                                 ? tag->getTypedefNameForAnonDecl()
                                 : dyn_cast<NamedDecl>(scope);
    if (named) name += " in " + named->getNameAsString();
  }
  return name;
}

/// What another unit cannot name is told apart by its file.
std::string linked_name(const NamedDecl& declaration) {
  const auto* variable = dyn_cast<VarDecl>(&declaration);
  if (variable && variable->isExternC()) return declaration.getNameAsString();
  if (declaration.isExternallyVisible()) return scoped_name(declaration);
  const SourceManager& sources = declaration.getASTContext().getSourceManager();
  const StringRef file = sources.getFilename(sources.getExpansionLoc(declaration.getLocation()));
  return scoped_name(declaration) + " of " + llvm::sys::path::filename(file).str();
}

} // namespace

Key key_of(StringRef text) { return llvm::xxh3_64bits(text); }
Key key_of(const FieldDecl& field) { return key_of("field " + scoped_name(field)); }
Key key_of(const VarDecl& global) { return key_of("variable " + linked_name(global)); }

Key key_of(const FunctionDecl& function) {
  // C and C++ may spell its parameters differently.
  if (function.isExternC()) return key_of(function.getNameAsString());
  return key_of(linked_name(function) + parameters_of(function.getType()));
}

Key virtual_key(const CXXMethodDecl& method) {
  return key_of("virtual " + scoped_name(method) + parameters_of(method.getType()));
}

Key signature_key(QualType function) {
  return key_of(text_of(function->castAs<FunctionType>()->getReturnType()) +
                parameters_of(function));
}

Key indexing_key(QualType element) { return key_of("indexing " + text_of(element)); }
Key passing_key(const NamedDecl& pointer) { return key_of("passing " + pointer.getNameAsString()); }
Key initialiser_key(const VarDecl& local_static) {
  return key_of("initialiser " + linked_name(local_static));
}
Key definition_key(const RecordDecl& record) { return key_of("class " + linked_name(record)); }
Key restoring_key() { return key_of("restoring void*"); }
Key iteration_key(QualType container) { return key_of("iterating " + text_of(container)); }

Key setting_key(StringRef name) { return key_of("setting " + name.str()); }

std::string literal(Key key) { return "0x" + llvm::utohexstr(key, /*LowerCase=*/true) + "u"; }

bool is_users(const Decl& declaration) {
  return safety::author_of(declaration) == safety::Author::user;
}

bool is_third_partys(const Decl& declaration) {
  return safety::author_of(declaration) == safety::Author::system &&
         !safety::is_in_standard_library(declaration) && !safety::is_in_c_library(declaration) &&
         !is_intrinsic(declaration.getASTContext().getSourceManager(), declaration.getLocation());
}

bool is_getenv(const FunctionDecl& function) {
  return function.isExternC() && function.getIdentifier() && function.getNumParams() == 1 &&
         llvm::is_contained({"getenv", "secure_getenv"}, function.getName());
}

bool is_called_from_other_units(const FunctionDecl& function) {
  // In C, `inline` need not keep a definition to its unit.
  const bool is_in_each_caller =
      function.isInlined() &&
      function.getASTContext().GetGVALinkageForFunction(&function) != GVA_StrongExternal;
  return function.isExternallyVisible() && !is_in_each_caller && !function.isMain() &&
         function.getTemplateSpecializationKind() != TSK_ImplicitInstantiation;
}

bool is_hpcweaves(const Decl& declaration) {
  return safety::author_of(declaration) == safety::Author::hpcweave;
}

bool is_standard(const Decl& declaration) {
  return safety::author_of(declaration) == safety::Author::system &&
         safety::is_in_standard_library(declaration);
}

bool is_standard(const CXXRecordDecl* record, ArrayRef<StringRef> names) {
  return record && record->getIdentifier() && llvm::is_contained(names, record->getName()) &&
         is_standard(*record);
}

std::vector<QualType> type_arguments(const CXXRecordDecl& record) {
  std::vector<QualType> types;
  const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(&record);
  if (!instance) return types;
  for (const TemplateArgument& argument : instance->getTemplateArgs().asArray())
    for (const TemplateArgument& each : argument.getKind() == TemplateArgument::Pack
                                            ? argument.pack_elements()
                                            : ArrayRef(argument))
      if (each.getKind() == TemplateArgument::Type) types.push_back(each.getAsType());
  return types;
}

} // namespace hpcweave::weaver::digest
