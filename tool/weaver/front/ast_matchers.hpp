/// Pointcuts that are written as Clang AST matcher expressions.
#pragma once

#include "weaver/language/pointcut.hpp"

#include <map>

namespace clang {
class ASTContext;
class DynTypedNode;
} // namespace clang

namespace hpcweave::weaver {

class AstMatchers {
public:
  AstMatchers(clang::ASTContext& ast, Diagnostics& diagnostics);
  ~AstMatchers();

  /// Reports each malformed matcher in `pointcut`.
  void check(const Pointcut& pointcut);
  bool matches(const Pointcut& matcher, const clang::DynTypedNode& node);

private:
  class Compiled;
  Compiled& compiled(const Pointcut& matcher);

  clang::ASTContext& ast_;
  Diagnostics& diagnostics_;
  std::map<std::string, std::unique_ptr<Compiled>> by_text_;
};

} // namespace hpcweave::weaver
