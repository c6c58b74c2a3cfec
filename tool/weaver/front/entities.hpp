/// Whether a function, class, namespace or type is among those that a pointcut names.
#pragma once

#include "weaver/front/ast_matchers.hpp"
#include "weaver/front/names.hpp"
#include "weaver/front/walk.hpp"
#include "weaver/plan/attributes.hpp"

namespace hpcweave::weaver {

class Entities {
public:
  /// What else counts for an entity, besides itself.
  enum class Reach { itself, classes_and_namespaces, all_that_encloses };

  Entities(const Source& source, const Program& program, llvm::ArrayRef<Declaration> attributes,
           Diagnostics& diagnostics)
      : attributes(source.unit, attributes), matchers(source.ast, diagnostics), source_(source),
        program_(program), names_(source.ast) {}

  bool names(const Pointcut& pointcut, const clang::NamedDecl& entity, Reach reach);
  bool names(const Pointcut& pointcut, clang::QualType type);
  /// Whether it asks for this function by its own name, and not through a wildcard or a scope.
  bool spells_out(const Pointcut& pointcut, const clang::NamedDecl& function);

  Attributes attributes;
  AstMatchers matchers;

private:
  bool is_named(const Pointcut& leaf, const clang::NamedDecl& entity);
  bool is_derived(const Pointcut& from, const clang::NamedDecl& entity);
  bool is_base(const Pointcut& of, const clang::NamedDecl& entity);
  bool has_attribute(const clang::NamedDecl& entity, const std::string& name) const;

  const Source& source_;
  const Program& program_;
  Names names_;
  /// For the operand of each `base`, the canonical declarations that it yields.
  std::map<const Pointcut*, std::set<const clang::Decl*>> bases_;
};

/// The classes that `record` derives from, directly or not.
std::vector<const clang::CXXRecordDecl*> ancestors_of(const clang::CXXRecordDecl& record);

} // namespace hpcweave::weaver
