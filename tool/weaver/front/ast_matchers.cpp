#include "weaver/front/ast_matchers.hpp"

#include <clang/ASTMatchers/ASTMatchFinder.h>
#include <clang/ASTMatchers/Dynamic/Parser.h>

namespace hpcweave::weaver {

using clang::ast_matchers::MatchFinder;
namespace dynamic = clang::ast_matchers::dynamic;

class AstMatchers::Compiled : public MatchFinder::MatchCallback {
public:
  MatchFinder finder;
  bool has_matched = false;

  void run(const MatchFinder::MatchResult&) override { has_matched = true; }
};

AstMatchers::AstMatchers(clang::ASTContext& ast, Diagnostics& diagnostics)
    : ast_(ast), diagnostics_(diagnostics) {}

AstMatchers::~AstMatchers() = default;

AstMatchers::Compiled& AstMatchers::compiled(const Pointcut& matcher) {
  std::unique_ptr<Compiled>& entry = by_text_[matcher.text];
  if (entry) return *entry;
  entry = std::make_unique<Compiled>();

  // To Clang's parser a line break may end the expression.
  std::string line = matcher.text;
  std::ranges::replace_if(line, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  llvm::StringRef code = line;
  dynamic::Diagnostics errors;
  const auto parsed = dynamic::Parser::parseMatcherExpression(code, &errors);
  if (!parsed)
    diagnostics_.error(matcher.place, "malformed matcher: " + errors.toString());
  else if (!entry->finder.addDynamicMatcher(*parsed, entry.get()))
    diagnostics_.error(matcher.place, "the matcher must be of a declaration, statement or type");
  return *entry;
}

void AstMatchers::check(const Pointcut& pointcut) {
  if (pointcut.kind == Pointcut::Kind::matcher) compiled(pointcut);
  for (const Pointcut& operand : pointcut.operands) check(operand);
}

bool AstMatchers::matches(const Pointcut& matcher, const clang::DynTypedNode& node) {
  Compiled& entry = compiled(matcher);
  entry.finder.match(node, ast_);
  return std::exchange(entry.has_matched, false);
}

} // namespace hpcweave::weaver
