// The syntax of function bodies: in their place, or else in a lambda.
#include "weaver/front/copies.hpp"
#include "weaver/front/results.hpp"
#include "weaver/front/spelling.hpp"
#include "weaver/front/syntax.hpp"
#include "weaver/front/uses.hpp"

#include <clang/Basic/Builtins.h>

namespace hpcweave::weaver {

using namespace clang;
using llvm::is_contained;

namespace {

std::vector<Parameter> parameters(const Source& source, Occurrences occurrences, bool keeps) {
  std::vector<Uses> uses;
  if (keeps)
    for (const Occurrence* it : occurrences) uses.emplace_back(it->function->getBody());

  std::vector<Parameter> list;
  for (const ParmVarDecl* written : written_definition(*occurrences[0]->function).parameters()) {
    Parameter& parameter = list.emplace_back();
    parameter.name = written->getName();
    parameter.is_pack = written->isParameterPack();
    if (parameter.name.empty()) {
      parameter.name = "weave_parameter" + std::to_string(list.size());
      parameter.unnamed_at = source.token(written->getLocation());
      continue;
    }
    bool may_change = false, can_copy = true;
    for (const auto& [occurrence, use] : llvm::zip(occurrences, uses))
      for (const ParmVarDecl* actual : occurrence->function->parameters()) {
        const QualType type = actual->getType();
        if (actual->getIdentifier() != written->getIdentifier()) continue;
        may_change |=
            !type->isReferenceType() && !type.isConstQualified() && use.may_change(actual);
        can_copy &= !type->isRValueReferenceType() && is_copyable(type);
      }
    const std::string type = "decltype(" + parameter.name + ")";
    if (may_change) parameter.copy_type = can_copy ? type : "weave_::OwnCopy<" + type + ">";
  }
  return list;
}

/// What any body that is written out has, wherever it goes.
BodySyntax outline_of(const Source& source, Occurrences occurrences,
                      llvm::ArrayRef<Instance> instances) {
  const FunctionDecl& function = *occurrences[0]->function;
  if (function.hasAttr<NakedAttr>()) throw Unweavable{"the function is naked"};
  const Stmt* body = function.getBody();
  // The `try` of a constructor covers its initialisers, which stay where they are.
  if (const auto* attempt = dyn_cast<CXXTryStmt>(body); attempt && has_no_result_type(function))
    body = attempt->getTryBlock();
  BodySyntax syntax;
  syntax.body = source.span(body->getSourceRange());
  syntax.parameters = parameters(source, occurrences, needs_of(instances).needs_arguments_kept);
  syntax.has_this = !this_type(function).isNull();
  syntax.is_main = function.isMain();
  syntax.is_noreturn = function.isNoReturn();
  syntax.is_coroutine = isa<CoroutineBodyStmt>(body);
  return syntax;
}

/// When a body in place may put its result aside, for advice to run before it is returned.
enum class Holding {
  /// The advice could do without.
  if_free,
  /// After advice uses it.
  if_unnoticed,
  /// Around advice would hold it in any form.
  if_movable,
};

bool can_hold(const ASTContext& ast, QualType type, Holding holding) {
  if (type->isVoidType() || type->isReferenceType() || passes_unnoticed(ast, type)) return true;
  return holding == Holding::if_movable
             ? mobility_of(type) == Mobility::moves
             : holding == Holding::if_unnoticed && moves_unnoticed(ast, type);
}

bool calls_itself(const FunctionDecl& function) {
  bool does = false;
  for_each_statement(function.getBody(), [&](const Stmt& statement) {
    const auto* call = dyn_cast<CallExpr>(&statement);
    does |= call && declaresSameEntity(call->getDirectCallee(), &function);
  });
  return does;
}

bool returns_an_operand(const FunctionDecl& written) {
  bool does = false;
  for_each_own_statement(written.getBody(), [&](const Stmt& statement) {
    const auto* exit = dyn_cast<ReturnStmt>(&statement);
    does |= exit && exit->getRetValue();
  });
  return does;
}

/// The type that is held, which is empty for void. None if the result cannot be held. Advice may
/// instantiate a template in ways that the weaver has not seen, and those must keep their result.
std::optional<std::string> held_type(const Source& source, Occurrences occurrences,
                                     Holding holding) {
  const FunctionDecl& function = *occurrences[0]->function;
  const FunctionDecl& written = written_definition(function);
  const QualType declared = written.getDeclaredReturnType();
  const bool is_deduced = declared->getContainedAutoType();
  const bool may_vary = declared->isDependentType() || (is_deduced && written.isTemplated());
  const bool is_void = function.getReturnType()->isVoidType();
  if (written.isNoReturn() || written.hasAttr<TargetAttr>() ||
      (holding == Holding::if_free && (may_vary || is_deduced)) ||
      (may_vary && (is_void || is_deduced) && returns_an_operand(written)) ||
      (is_deduced && calls_itself(function)))
    return std::nullopt;
  for (const Occurrence* it : occurrences) {
    const QualType type = it->function->getReturnType();
    if (type->isVoidType() != is_void || !can_hold(source.ast, type, holding)) return std::nullopt;
  }
  if (is_void) return "";
  return is_deduced ? spell_result(source, occurrences) : result_type(source, occurrences);
}

/// By the keyword of each `return`: whether its operand is always an object of the result's class.
std::map<TokenIndex, bool> exact_returns(const Source& source, Occurrences occurrences) {
  std::map<TokenIndex, bool> is_exact;
  for (const Occurrence* it : occurrences)
    for_each_own_statement(it->function->getBody(), [&](const Stmt& statement) {
      const auto* exit = dyn_cast<ReturnStmt>(&statement);
      if (!exit || !exit->getRetValue()) return;
      const TokenIndex keyword = source.token(exit->getReturnLoc());
      const QualType type = it->function->getReturnType();
      is_exact.try_emplace(keyword, true).first->second &=
          type->isRecordType() && source.unit.text(keyword + 1) != "{" &&
          source.ast.hasSameUnqualifiedType(as_written(exit->getRetValue())->getType(), type);
    });
  return is_exact;
}

/// Notes the names that a `return` or a `throw` moves from, if they are `wanted`.
void add_moved_names(const Source& source, Occurrences occurrences, BodySyntax& syntax,
                     llvm::function_ref<bool(const Stmt&, const ValueDecl&)> wanted) {
  for (const Occurrence* it : occurrences)
    for_each_own_statement(it->function->getBody(), [&](const Stmt& statement) {
      const DeclRefExpr* name = moved_name(statement, *it->function);
      if (name && wanted(statement, *name->getDecl()))
        add_once(syntax.moved_names, source.token(name->getLocation()));
    });
}

bool is_parameter(const Stmt&, const ValueDecl& named) { return isa<ParmVarDecl>(named); }

/// Makes the body leave by its end, where the advice that comes after it is.
void divert_returns(const Source& source, Occurrences occurrences, BodySyntax& syntax) {
  const Unit& unit = source.unit;
  std::map<TokenIndex, bool> is_exact = exact_returns(source, occurrences);
  std::vector<BodySyntax::Return> returns;
  const Stmt* body = written_definition(*occurrences[0]->function).getBody();
  for_each_own_statement(body, [&](const Stmt& statement) {
    if (!isa<ReturnStmt>(statement)) return;
    Span span{source.token(statement.getBeginLoc()), source.token(statement.getBeginLoc())};
    for (; unit.text(span.last) != ";"; ++span.last)
      if (is_contained({"(", "[", "{"}, unit.text(span.last)))
        span.last = unit.closer_of(span.last);
    const bool has_result = !syntax.result_type.empty() && span.first + 1 < span.last;
    if (syntax.body.contains(span)) returns.push_back({span, has_result, is_exact[span.first]});
  });
  syntax.returns = std::move(returns);
  add_moved_names(source, occurrences, syntax, [](const Stmt& statement, const ValueDecl&) {
    return isa<ReturnStmt>(statement);
  });
}

} // namespace

bool has_static_local(const FunctionDecl& function) {
  return llvm::any_of(function.decls(), [](const Decl* declaration) {
    const auto* variable = dyn_cast<VarDecl>(declaration);
    return variable && variable->isStaticLocal();
  });
}

std::optional<BodySyntax> body_in_place(const Source& source, Occurrences occurrences,
                                        llvm::ArrayRef<Instance> instances) {
  const FunctionDecl& function = *occurrences[0]->function;
  const FunctionDecl& written = written_definition(function);
  // A static local is named after what holds it, which must not depend on a unit's instantiations.
  if (function.isDefaulted() || (function.isTemplateInstantiation() && has_static_local(function)))
    return std::nullopt;
  bool carries = false, has_around = false;
  for (const Instance& instance : instances)
    for (const Step& step : instance.steps) {
      if (!step.advice) continue;
      if (step.timing() == Timing::around && step.part != Step::Part::rounds) return std::nullopt;
      carries |= step.carried.has_value();
      has_around |= step.advice->declared->timing == Timing::around;
    }
  BodySyntax syntax = outline_of(source, occurrences, instances);
  // A pack cannot be declared again, and `va_start` must name a parameter itself.
  const auto needs_lambda = [&](const Parameter& it) {
    return !it.copy_type.empty() && (it.is_pack || written.isVariadic());
  };
  if (syntax.is_coroutine || source.unit.text(syntax.body.first) == "try" ||
      llvm::any_of(syntax.parameters, needs_lambda))
    return std::nullopt;

  const BodyFacts needs = needs_of(instances);
  const bool has_afters = has_step(instances, Timing::after);
  const bool is_elaborate = carries || needs.uses_result || has_flow(instances);
  if (written.isConstexpr() &&
      (is_elaborate || (has_afters && !source.ast.getLangOpts().CPlusPlus20)))
    return std::nullopt;
  syntax.is_in_place = true;
  // The body's own copy of a parameter may be a reference.
  if (needs.needs_arguments_kept) add_moved_names(source, occurrences, syntax, is_parameter);
  // Advice that would otherwise need a lambda is spared the cost of asking about exceptions.
  if (written.isConstexpr() || (!is_elaborate && !(needs.uses_arguments && has_afters)))
    return syntax;

  const bool must_hold = needs.uses_result || count_levels(instances) > 1;
  const Holding holding = !must_hold   ? Holding::if_free
                          : has_around ? Holding::if_movable
                                       : Holding::if_unnoticed;
  const std::optional<std::string> type = held_type(source, occurrences, holding);
  if (!type) return must_hold ? std::nullopt : std::optional(syntax);
  syntax.result_type = *type;
  divert_returns(source, occurrences, syntax);
  return syntax;
}

BodySyntax body_syntax(const Source& source, Occurrences occurrences,
                       llvm::ArrayRef<Instance> instances) {
  const FunctionDecl& function = *occurrences[0]->function;
  if (function.isDefaulted()) {
    if (function.getNumParams() > 0)
      throw Unweavable{"it is defaulted outside its class; default it inside, or give it a body"};
    TokenIndex at = source.token(function.getLocation());
    while (source.unit.text(at) != "default") ++at;
    BodySyntax syntax;
    syntax.has_this = true;
    syntax.body = {at - 1, at + 1};
    syntax.is_defaulted = true;
    return syntax;
  }

  BodySyntax syntax = outline_of(source, occurrences, instances);
  if (syntax.is_coroutine) {
    for (const Instance& instance : instances)
      for (const Step& step : instance.steps)
        if (!step.advice || step.advice->declared->timing != Timing::before)
          throw Unweavable{"a coroutine takes only before advice; advise its calls instead"};
    return syntax;
  }
  for (const Occurrence* occurrence : occurrences) check_vectors_fit(*occurrence->function);
  if (!has_no_result_type(function)) syntax.result_type = result_type(source, occurrences);
  if (const auto* target = function.getAttr<TargetAttr>())
    syntax.attributes = " __attribute__((target(\"" + target->getFeaturesStr().str() + "\")))";

  std::vector<const Stmt*> copies;
  bool needs_its_type = false;
  for (const Occurrence* occurrence : occurrences) {
    const FunctionDecl& instance = *occurrence->function;
    copies.push_back(source.unit.text(syntax.body.first) == "try" ||
                             !isa<CXXTryStmt>(instance.getBody())
                         ? instance.getBody()
                         : cast<CXXTryStmt>(instance.getBody())->getTryBlock());
    for_each_own_statement(copies.back(), [&](const Stmt& statement) {
      const auto* call = dyn_cast<CallExpr>(&statement);
      if (call && call->getBuiltinCallee() == Builtin::BI__builtin_va_start)
        add_once(syntax.va_starts, {source.span(call->getSourceRange()),
                                    source.span(call->getArg(0)->getSourceRange())});
    });
    needs_its_type |=
        instance.getDeclaredReturnType()->getContainedAutoType() && calls_itself(instance);
  }
  add_moved_names(source, occurrences, syntax, is_parameter);
  syntax.context_uses = context_uses(source, copies);
  if (needs_its_type) {
    const auto type = spell_result(source, occurrences);
    if (!type) throw Unweavable{"it calls itself and deduces its result type; write the type out"};
    syntax.recursive_result_type = *type;
  }
  return syntax;
}

} // namespace hpcweave::weaver
