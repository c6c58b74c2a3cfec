/// The join points that no function stands behind: uses of variables, and built-in operators.
#pragma once

#include "weaver/front/clang.hpp"

namespace hpcweave::weaver {

/// A global or a member, or an element of one that is an array.
struct NamedVariable {
  const clang::ValueDecl* variable;
  /// The DeclRefExpr or MemberExpr, without the subscripts.
  const clang::Expr* name;
};

/// Empty if `expression` is anything else, such as a local, a reference or a constant.
std::optional<NamedVariable> named_variable(const clang::Expr& expression);

/// Declarations for built-in operators, so that they are matched and described like functions.
class BuiltinOperators {
public:
  explicit BuiltinOperators(clang::ASTContext& ast) : ast_(ast) {}

  /// Null if `operation` is none, or may leave an operand unevaluated.
  const clang::FunctionDecl* declaration_of(const clang::Expr& operation);

private:
  clang::ASTContext& ast_;
  std::map<std::pair<clang::OverloadedOperatorKind, const clang::Type*>, clang::FunctionDecl*>
      declared_;
};

} // namespace hpcweave::weaver
