// The syntax of loops, which move into a lambda.
#include "weaver/front/results.hpp"
#include "weaver/front/spelling.hpp"
#include "weaver/front/syntax.hpp"
#include "weaver/front/uses.hpp"

namespace hpcweave::weaver {

using namespace clang;

namespace {

/// What a loop's lambda captures other than through its `&`. Clang cannot capture a structured
/// binding under OpenMP; and a copy of a number can stay in a register, whatever the loop stores.
std::set<std::string> captures(const Source& source, const Occurrence& occurrence) {
  const auto& loop = *cast<CXXForRangeStmt>(occurrence.statement);
  const Uses in_loop(loop.getBody()), in_function(occurrence.owner->getBody());
  std::set<const ValueDecl*> in_lambdas;
  for_each_statement(occurrence.owner->getBody(), [&](const Stmt& statement) {
    if (const auto* lambda = dyn_cast<LambdaExpr>(&statement))
      for (const LambdaCapture& capture : lambda->captures())
        if (capture.capturesVariable()) in_lambdas.insert(capture.getCapturedVar());
  });

  std::set<std::string> list;
  const TokenIndex colon = source.token(loop.getColonLoc());
  for_each_statement(loop.getBody(), [&](const Stmt& statement) {
    const auto* name = dyn_cast<DeclRefExpr>(&statement);
    const ValueDecl* named = name ? name->getDecl() : nullptr;
    if (!named || named->getDeclContext() != cast<DeclContext>(occurrence.owner) ||
        !named->getIdentifier() || named->isImplicit() || !in_loop.names(named) ||
        source.token(named->getLocation()) > colon || named == loop.getLoopVariable())
      return;
    const std::string text = named->getName().str();
    if (const auto* binding = dyn_cast<BindingDecl>(named)) {
      if (binding->getDecomposedDecl() != loop.getLoopVariable())
        list.insert("&" + text + " = " + text);
      return;
    }
    const auto* variable = dyn_cast<VarDecl>(named);
    if (variable && variable->hasLocalStorage() && variable->getType()->isScalarType() &&
        !variable->getType().isVolatileQualified() && !in_lambdas.contains(variable) &&
        (variable->hasInit() || isa<ParmVarDecl>(variable)) && in_loop.only_loads(variable) &&
        !in_function.may_take_address(variable) &&
        source.unit.text(source.token(variable->getLocation()) - 1) != "...")
      list.insert(text);
  });
  return list;
}

} // namespace

LoopSyntax loop_syntax(const Source& source, Occurrences occurrences) {
  const auto& loop = *cast<CXXForRangeStmt>(occurrences[0]->statement);
  if (occurrences[0]->has_directive)
    throw Unweavable{"a pragma applies to the loop, and would lose it"};
  LoopSyntax syntax;
  syntax.keyword = source.token(loop.getForLoc());
  syntax.declaration = {
      (loop.getInit() ? source.token(loop.getInit()->getEndLoc()) : syntax.keyword + 1) + 1,
      source.token(loop.getColonLoc()) - 1};
  syntax.declaration.first += source.unit.text(syntax.declaration.first) == ";";
  syntax.closing_parenthesis = source.token(loop.getRParenLoc());
  syntax.last = source.whole_statement(loop).last;
  syntax.has_this = !this_type(*occurrences[0]->owner).isNull();

  const Span whole{syntax.keyword, syntax.last};
  std::vector<const Stmt*> copies;
  std::map<std::string, size_t> captured;
  for (const Occurrence* occurrence : occurrences) {
    copies.push_back(cast<CXXForRangeStmt>(occurrence->statement)->getBody());
    for (const std::string& capture : captures(source, *occurrence)) ++captured[capture];
    for_each_own_statement(copies.back(), [&](const Stmt& statement) {
      if (isa<CoroutineSuspendExpr, CoreturnStmt>(statement))
        throw Unweavable{"its body suspends or ends a coroutine"};
      if (const auto* jump = dyn_cast<GotoStmt>(&statement)) {
        const TokenIndex label = source.token(jump->getLabel()->getStmt()->getIdentLoc());
        if (!whole.contains({label, label})) throw Unweavable{"a 'goto' leaves it; use 'break'"};
      }
      if (isa<ReturnStmt>(statement))
        add_once(syntax.returns, source.span(statement.getSourceRange()));
      if (const auto* name = moved_name(statement, *cast<FunctionDecl>(occurrence->owner)))
        add_once(syntax.moved_names, source.token(name->getLocation()));
    });
  }
  for (const auto& [capture, count] : captured)
    if (count == occurrences.size()) syntax.captures.push_back(capture);
  syntax.context_uses = context_uses(source, copies);

  if (syntax.returns.empty()) return syntax;
  const auto& function = *cast<FunctionDecl>(occurrences[0]->owner);
  if (has_no_result_type(function))
    syntax.result_type = "void";
  else if (!written_definition(function).getDeclaredReturnType()->getContainedAutoType() &&
           !is_in_lambda_class(function))
    syntax.result_type = result_type(source, occurrences);
  else if (const auto type = spell_result(source, occurrences))
    syntax.result_type = *type;
  else
    throw Unweavable{"it returns from a function that deduces its result type; write the type out"};
  return syntax;
}

} // namespace hpcweave::weaver
