// The syntax of constructors and destructors that have no body in the source.
#include "weaver/front/syntax.hpp"

namespace hpcweave::weaver {

using namespace clang;

ImplicitMemberSyntax implicit_member_syntax(const Source& source, const CXXRecordDecl& record,
                                            ImplicitMemberSyntax::Role role) {
  const CXXRecordDecl* pattern = record.getTemplateInstantiationPattern();
  const CXXRecordDecl& written = pattern ? *pattern : record;
  if (record.isUnion() || !record.getIdentifier() || record.hasFlexibleArrayMember())
    throw Unweavable{"it is implicit, and a union, an unnamed class or one with a flexible array "
                     "cannot be given a member to run the advice"};
  ImplicitMemberSyntax syntax{
      role, written.getName().str(), source.token(written.getBraceRange().getEnd()), {}};
  for (const Decl* member : written.decls()) {
    const FunctionDecl* declared = member->getAsFunction();
    const auto* constructor =
        dyn_cast_or_null<CXXConstructorDecl>(declared ? declared->getDefinition() : nullptr);
    if (!constructor || constructor->isImplicit() || constructor->isDefaulted() ||
        !constructor->hasBody() || constructor->isDelegatingConstructor())
      continue;
    const Stmt* body = constructor->getBody();
    if (const auto* attempt = dyn_cast<CXXTryStmt>(body)) body = attempt->getTryBlock();
    const auto is_delegation = [&](const CXXCtorInitializer* initializer) {
      return initializer->isBaseInitializer() &&
             declaresSameEntity(initializer->getBaseClass()->getAsCXXRecordDecl(), &written);
    };
    if (llvm::none_of(constructor->inits(), is_delegation))
      syntax.written_constructors.emplace_back(
          source.token(body->getBeginLoc()),
          llvm::any_of(constructor->inits(), [](const auto* it) { return it->isWritten(); }));
  }
  return syntax;
}

} // namespace hpcweave::weaver
