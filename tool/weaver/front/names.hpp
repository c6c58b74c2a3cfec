/// Whether a declaration or a type fits a match expression.
#pragma once

#include "weaver/front/clang.hpp"
#include "weaver/language/pattern.hpp"

namespace hpcweave::weaver {

/// The declarations that a name such as "std::string" refers to in the global scope.
std::vector<const clang::NamedDecl*> look_up(const clang::ASTContext& ast, llvm::StringRef name);

/// The namespace, class or function that holds `declaration`, if any. Lambdas do not count.
const clang::NamedDecl* enclosing_entity(const clang::Decl& declaration);

class Names {
public:
  explicit Names(const clang::ASTContext& ast) : ast_(ast) {}

  bool fits(const Pattern& pattern, const clang::NamedDecl& entity);
  bool fits(const TypePattern& pattern, clang::QualType type);

private:
  bool fits(const FunctionPattern& pattern, const clang::FunctionDecl& function);
  bool fits(llvm::ArrayRef<NamePart> name, const clang::NamedDecl* entity);
  bool fits(const NamePart& part, const clang::NamedDecl& entity);
  bool fits(const ListPattern& list, const clang::FunctionProtoType& function);
  bool fits(const TypePattern& pattern, const clang::TemplateArgument& argument);
  bool fits_template_arguments(const ListPattern& list, const clang::NamedDecl& entity);
  bool fits_ignoring_qualifiers(const TypePattern& pattern, clang::QualType type);
  /// What a name without wildcards refers to, through typedefs, aliases and using-declarations.
  llvm::ArrayRef<const clang::NamedDecl*> meanings(llvm::ArrayRef<NamePart> name);

  const clang::ASTContext& ast_;
  std::map<const NamePart*, std::vector<const clang::NamedDecl*>> meanings_;
};

} // namespace hpcweave::weaver
