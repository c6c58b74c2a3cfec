// The syntax of join points whose code moves into a lambda: function bodies and loops.
#include "weaver/front/spelling.hpp"
#include "weaver/front/syntax.hpp"

#include <clang/Basic/Builtins.h>
#include <llvm/ADT/StringExtras.h>

namespace hpcweave::weaver {

using namespace clang;
using llvm::is_contained;

namespace {

/// Visits the bodies of lambdas too.
void for_each_statement(const Stmt* root, llvm::function_ref<void(const Stmt&)> visit) {
  for_each_own_statement(root, [&](const Stmt& statement) {
    visit(statement);
    if (const auto* lambda = dyn_cast<LambdaExpr>(&statement))
      for_each_statement(lambda->getBody(), visit);
  });
}

/// How a piece of code uses each variable that it names.
class Uses {
public:
  explicit Uses(const Stmt* code) {
    for_each_statement(code, [&](const Stmt& statement) {
      if (const auto* name = dyn_cast<DeclRefExpr>(&statement)) {
        if (!name->isNonOdrUse()) ++counts_[name->getDecl()].all;
      } else if (const auto* cast = dyn_cast<ImplicitCastExpr>(&statement)) {
        if (cast->getCastKind() == CK_LValueToRValue) count(cast->getSubExpr(), &Count::loads);
        if (cast->getCastKind() == CK_NoOp && cast->getType().isConstQualified())
          count(cast->getSubExpr(), &Count::views);
      } else if (const auto* binary = dyn_cast<BinaryOperator>(&statement)) {
        if (binary->isAssignmentOp()) count(binary->getLHS(), &Count::stores);
      } else if (const auto* unary = dyn_cast<UnaryOperator>(&statement)) {
        if (unary->isIncrementDecrementOp()) count(unary->getSubExpr(), &Count::stores);
      }
    });
  }

  bool names(const ValueDecl* variable) const { return counts_.lookup(variable).all > 0; }
  bool only_loads(const ValueDecl* variable) const {
    const Count count = counts_.lookup(variable);
    return count.all == count.loads;
  }
  bool may_change(const ValueDecl* variable) const {
    const Count count = counts_.lookup(variable);
    return count.all > count.loads + count.views;
  }
  bool may_take_address(const ValueDecl* variable) const {
    const Count count = counts_.lookup(variable);
    return count.all > count.loads + count.stores;
  }

private:
  struct Count {
    int all = 0, loads = 0, views = 0, stores = 0;
  };

  void count(const Expr* operand, int Count::* kind) {
    operand = operand->IgnoreParens();
    if (const auto* member = dyn_cast<MemberExpr>(operand); member && !member->isArrow())
      return count(member->getBase(), kind);
    if (const auto* name = dyn_cast<DeclRefExpr>(operand); name && !name->isNonOdrUse())
      ++(counts_[name->getDecl()].*kind);
  }

  llvm::DenseMap<const ValueDecl*, Count> counts_;
};

template <class T> void add_once(std::vector<T>& list, T item) {
  if (!is_contained(list, item)) list.push_back(std::move(item));
}

std::vector<ContextUse> context_uses(const Source& source, llvm::ArrayRef<const Stmt*> copies) {
  std::map<TokenIndex, ContextUse> uses;
  std::set<TokenIndex> without_location;
  const auto visit = [&](const Stmt& statement) {
    const auto* call = dyn_cast<CallExpr>(&statement);
    if (isa<PredefinedExpr>(statement) || (call && is_current_location(*call))) {
      const Span span = source.span(statement.getSourceRange());
      uses.try_emplace(span.first, ContextUse{call ? ContextUse::Kind::source_location
                                                   : ContextUse::Kind::function_name,
                                              span, span.first, ""});
    } else if (const auto use = default_location(source, statement)) {
      uses.try_emplace(use->span.first, *use);
    } else if (call && !is_implicit_call(call)) {
      if (const auto closer = source.find_token(call->getRParenLoc()))
        without_location.insert(*closer);
    }
  };
  for (const Stmt* code : copies) for_each_own_statement(code, visit);

  std::vector<ContextUse> list;
  for (const auto& [token, use] : uses)
    if (!without_location.contains(token)) list.push_back(use);
  return list;
}

/// The name in `return name;` or `throw name;`, if that moves from it.
const DeclRefExpr* moved_name(const Stmt& statement, const FunctionDecl& function) {
  const auto* deduced = function.getDeclaredReturnType()->getContainedAutoType();
  const bool returns_object =
      !function.getReturnType()->isReferenceType() && !(deduced && deduced->isDecltypeAuto());
  const Expr* value = nullptr;
  if (const auto* exit = dyn_cast<ReturnStmt>(&statement); exit && returns_object)
    value = exit->getRetValue();
  if (const auto* raise = dyn_cast<CXXThrowExpr>(&statement)) value = raise->getSubExpr();
  if (!value) return nullptr;
  const auto* name = dyn_cast<DeclRefExpr>(as_written(value)->IgnoreParens());
  if (!name || !name->getType()->isRecordType()) return nullptr;
  bool moves = false;
  for_each_own_statement(&statement, [&](const Stmt& part) {
    if (const auto* cast = dyn_cast<ImplicitCastExpr>(&part))
      moves |= cast->isXValue() && cast->getSubExpr()->IgnoreParens() == name;
  });
  return moves ? name : nullptr;
}

/// The tokens of a result type, without the specifiers and attributes among them. Empty if the
/// type wraps around the function's name.
std::string without_specifiers(const Unit& unit, Span span) {
  std::string text;
  for (TokenIndex at = span.first; at <= span.last; ++at) {
    const llvm::StringRef word = unit.text(at);
    if (word == "__attribute__" || word == "__declspec") {
      at = unit.closer_of(at + 1);
    } else if (word == "[" && unit.text(at + 1) == "[") {
      at = unit.closer_of(at);
    } else if (!is_contained({"static", "inline", "__inline", "__inline__", "virtual", "constexpr",
                              "friend", "extern", "\"C\"", "\"C++\"", "__extension__"},
                             word)) {
      const TokenIndex last = word == "(" || word == "{" ? unit.closer_of(at) : at;
      if (last > span.last) return "";
      if (!text.empty() && (unit.tokens[at].follows_space || llvm::isAlpha(word[0]))) text += ' ';
      text += unit.spelling({at, last});
      at = last;
    }
  }
  return text;
}

/// Whether it is that of a member which the body can see, and the function's head not yet.
bool names_later_member(const FunctionDecl& function, llvm::StringRef name) {
  const ASTContext& ast = function.getASTContext();
  const auto is_later = [&](const NamedDecl* member) {
    return !ast.getSourceManager().isBeforeInTranslationUnit(member->getLocation(),
                                                             function.getLocation());
  };
  for (const DeclContext* scope = function.getLexicalDeclContext(); scope->isRecord();
       scope = scope->getLexicalParent())
    if (llvm::any_of(scope->lookup(&ast.Idents.get(name)), is_later)) return true;
  return false;
}

/// Whether a name in front of a function would mean something else inside it.
bool is_hidden_inside(const FunctionDecl& function, llvm::StringRef name) {
  if (llvm::any_of(function.parameters(), [&](auto* it) { return it->getName() == name; }))
    return true;
  if (names_later_member(function, name)) return true;
  const DeclarationName identifier(&function.getASTContext().Idents.get(name));
  for (const DeclContext* scope = function.getDeclContext();
       function.isOutOfLine() && scope && !scope->Encloses(function.getLexicalDeclContext());
       scope = scope->getParent())
    if (scope->isLookupContext() && !scope->lookup(identifier).empty()) return true;
  return false;
}

/// The type as the instantiations all have it.
std::optional<std::string> spell_result(const Source& source, Occurrences occurrences) {
  std::optional<std::string> text;
  for (const Occurrence* occurrence : occurrences) {
    const auto& function = *cast<FunctionDecl>(occurrence->owner);
    const auto here =
        spell(source.ast, function.getReturnType(), &function, function.getBody()->getBeginLoc());
    if (!here || (text && text != here)) return std::nullopt;
    text = here;
  }
  return text;
}

bool has_no_result_type(const FunctionDecl& function) {
  return isa<CXXConstructorDecl, CXXDestructorDecl>(function);
}

/// C++ for the result type, inside the function.
std::string result_type(const Source& source, Occurrences occurrences) {
  const FunctionDecl& function = written_definition(*cast<FunctionDecl>(occurrences[0]->owner));
  const Unit& unit = source.unit;
  const FunctionTypeLoc type = function.getFunctionTypeLoc();
  const auto is_qualifier = [&](TokenIndex at) {
    return is_contained({"const", "volatile"}, unit.text(at));
  };
  const auto has_hidden_name = [&](Span span, auto is_hidden) {
    for (TokenIndex at = span.first; at <= span.last; ++at)
      if (unit.text(at - 1) != "::" && is_hidden(function, unit.text(at))) return true;
    return false;
  };
  if (type && function.getType()->castAs<FunctionProtoType>()->hasTrailingReturn()) {
    Span span = source.span(type.getReturnLoc().getSourceRange());
    while (unit.text(span.first - 1) != "->") --span.first;
    while (is_qualifier(span.last + 1)) ++span.last;
    const auto canonical = has_hidden_name(span, names_later_member)
                               ? spell_result(source, occurrences)
                               : std::nullopt;
    return canonical.value_or(unit.spelling(span));
  }
  if (is_in_lambda_class(function)) return "auto";
  const TokenIndex name = source.token(function.getLocation());
  if (type && isa<CXXConversionDecl>(function))
    return unit.spelling({name + 1, source.token(type.getLParenLoc()) - 1});

  const Span span{
      source.token(function.getInnerLocStart()),
      (function.getQualifier() ? source.token(function.getQualifierLoc().getBeginLoc()) : name) -
          1};
  std::string written = without_specifiers(unit, span);
  if (written.empty() || has_hidden_name(span, is_hidden_inside))
    if (const auto canonical = spell_result(source, occurrences)) return *canonical;
  if (written.empty()) throw Unweavable{"its result type has no name; write it after '->'"};
  return written;
}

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

/// With the semicolon, which Clang leaves out of most statements.
TokenIndex last_token(const Source& source, const Stmt& statement) {
  const TokenIndex last = source.token(statement.getEndLoc());
  return last + (source.unit.text(last) != ";" && source.unit.text(last + 1) == ";");
}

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

/// Whether no program could tell that its result was put aside while after advice ran.
bool can_hold_result(const FunctionDecl& written) {
  const QualType type = written.getDeclaredReturnType();
  if (type->isDependentType() || type->getContainedAutoType() || written.isNoReturn() ||
      written.hasAttr<TargetAttr>())
    return false;
  return type->isVoidType() || type->isReferenceType() ||
         passes_unnoticed(written.getASTContext(), type);
}

std::vector<BodySyntax::Return> returns_in(const Source& source, const FunctionDecl& written,
                                           Span body) {
  std::vector<BodySyntax::Return> returns;
  for_each_own_statement(written.getBody(), [&](const Stmt& statement) {
    if (!isa<ReturnStmt>(statement)) return;
    Span span{source.token(statement.getBeginLoc()), source.token(statement.getBeginLoc())};
    for (; source.unit.text(span.last) != ";"; ++span.last)
      if (is_contained({"(", "[", "{"}, source.unit.text(span.last)))
        span.last = source.unit.closer_of(span.last);
    if (body.contains(span)) returns.push_back({span, !written.getReturnType()->isVoidType()});
  });
  return returns;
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
  bool carries = false;
  for (const Instance& instance : instances)
    for (const Step& step : instance.steps) {
      if (step.advice && step.timing() == Timing::around) return std::nullopt;
      carries |= step.carried.has_value();
    }
  BodySyntax syntax = outline_of(source, occurrences, instances);
  if (syntax.is_coroutine || source.unit.text(syntax.body.first) == "try" ||
      llvm::any_of(syntax.parameters, [](const Parameter& it) { return !it.copy_type.empty(); }))
    return std::nullopt;

  const BodyFacts needs = needs_of(instances);
  const bool has_afters = has_step(instances, Timing::after);
  const bool is_elaborate = carries || needs.uses_result || has_flow(instances);
  if (written.isConstexpr() &&
      (is_elaborate || (has_afters && !source.ast.getLangOpts().CPlusPlus20)))
    return std::nullopt;
  syntax.is_in_place = true;
  if (!can_hold_result(written)) return needs.uses_result ? std::nullopt : std::optional(syntax);
  // Advice that would otherwise need a lambda is spared the cost of asking about exceptions.
  if (is_elaborate || (needs.uses_arguments && has_afters)) {
    syntax.returns = returns_in(source, written, syntax.body);
    if (!written.getReturnType()->isVoidType())
      syntax.result_type = result_type(source, occurrences);
  }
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
  bool calls_itself = false;
  for (const Occurrence* occurrence : occurrences) {
    const FunctionDecl& instance = *occurrence->function;
    copies.push_back(source.unit.text(syntax.body.first) == "try" ||
                             !isa<CXXTryStmt>(instance.getBody())
                         ? instance.getBody()
                         : cast<CXXTryStmt>(instance.getBody())->getTryBlock());
    for_each_own_statement(copies.back(), [&](const Stmt& statement) {
      if (const auto* name = moved_name(statement, instance);
          name && isa<ParmVarDecl>(name->getDecl()))
        add_once(syntax.moved_names, source.token(name->getLocation()));
      const auto* call = dyn_cast<CallExpr>(&statement);
      if (call && call->getBuiltinCallee() == Builtin::BI__builtin_va_start)
        add_once(syntax.va_starts, {source.span(call->getSourceRange()),
                                    source.span(call->getArg(0)->getSourceRange())});
    });
    if (!instance.getDeclaredReturnType()->getContainedAutoType()) continue;
    for_each_statement(copies.back(), [&](const Stmt& statement) {
      const auto* call = dyn_cast<CallExpr>(&statement);
      calls_itself |= call && declaresSameEntity(call->getDirectCallee(), &instance);
    });
  }
  syntax.context_uses = context_uses(source, copies);
  if (calls_itself) {
    const auto type = spell_result(source, occurrences);
    if (!type) throw Unweavable{"it calls itself and deduces its result type; write the type out"};
    syntax.recursive_result_type = *type;
  }
  return syntax;
}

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
  syntax.last = last_token(source, loop);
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
