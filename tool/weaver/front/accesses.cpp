// The syntax of the join points that use a variable.
#include "weaver/front/data.hpp"
#include "weaver/front/syntax.hpp"

namespace hpcweave::weaver {

using namespace clang;

AccessSyntax access_syntax(const Source& source, Occurrences occurrences) {
  const Occurrence& first = *occurrences.front();
  const auto& whole = *cast<Expr>(first.statement);
  const auto [variable, name] = *named_variable(whole);
  if (whole.refersToBitField()) throw LeftAlone{"is of a bit-field"};
  AccessSyntax syntax;
  syntax.whole = source.span(whole.getSourceRange());
  syntax.name = source.span(name->getSourceRange());
  syntax.has_this = !this_type(*first.owner).isNull();
  syntax.is_assigned = first.is_assigned;
  const auto* member = dyn_cast<MemberExpr>(name);
  if (!member || !isa<FieldDecl>(variable)) return syntax;

  if (is_implicit_call(member->getBase()->IgnoreImplicit()))
    throw LeftAlone{"goes through an overloaded '->'"};
  syntax.member = {member->isImplicitAccess() ? syntax.name.first
                                              : source.token(member->getOperatorLoc()),
                   syntax.name.last};
  syntax.is_arrow = member->isArrow();
  return syntax;
}

} // namespace hpcweave::weaver
