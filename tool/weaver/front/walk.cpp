#include "weaver/front/walk.hpp"

#include "weaver/front/data.hpp"
#include "weaver/front/intrinsics.hpp"
#include "weaver/front/obstacles.hpp"

#include <clang/AST/StmtOpenMP.h>
#include <llvm/ADT/TypeSwitch.h>
#include <llvm/Support/SaveAndRestore.h>

namespace hpcweave::weaver {
namespace {

using namespace clang;
using Kind = Pointcut::Kind;

/// Null if calls of it are not join points.
const FunctionDecl* advisable_callee(const CallExpr& call) {
  const FunctionDecl* callee = call.getDirectCallee();
  if (!callee || callee->isImplicit() || callee->isImmediateFunction() ||
      isa<CXXDestructorDecl>(callee) || is_in_lambda_class(*callee) ||
      is_intrinsic(callee->getASTContext().getSourceManager(), callee->getLocation()))
    return nullptr;
  return callee;
}

bool is_instantiated(const Decl& declaration) {
  if (const auto* function = dyn_cast<FunctionDecl>(&declaration))
    if (function->isTemplateInstantiation()) return true;
  if (const auto* record = dyn_cast<CXXRecordDecl>(&declaration))
    if (record->getTemplateInstantiationPattern()) return true;
  const DeclContext* parent = declaration.getDeclContext();
  return isa<VarTemplateSpecializationDecl>(declaration) ||
         (parent && is_instantiated(*cast<Decl>(parent)));
}

/// In `if (T x = ...)` and its kin, the compiler's own conversion of `x`.
const Expr* test_of_declared_condition(const Stmt& statement) {
  return llvm::TypeSwitch<const Stmt*, const Expr*>(&statement)
      .Case<IfStmt, WhileStmt, ForStmt, SwitchStmt>(
          [](const auto* it) { return it->getConditionVariable() ? it->getCond() : nullptr; })
      .Default([](const Stmt*) { return nullptr; });
}

class Walker {
public:
  Walker(const Source& source, bool wants_code, bool wants_data)
      : source_(source), wants_code_(wants_code), wants_data_(wants_data) {}

  Program take() { return std::move(program_); }

  void walk(const Decl* declaration) {
    if (!declaration ||
        (declaration->isInvalidDecl() && !isa<CXXRecordDecl, ClassTemplateDecl>(declaration)))
      return;
    if (declaration->isImplicit() && !isa<TranslationUnitDecl>(declaration)) return;
    if (isa<TranslationUnitDecl, NamespaceDecl, LinkageSpecDecl, ExportDecl>(declaration)) {
      if (!source_.ast.getSourceManager().isInSystemHeader(declaration->getLocation()))
        for (const Decl* member : cast<DeclContext>(declaration)->decls()) walk(member);
    } else if (const auto* record = dyn_cast<CXXRecordDecl>(declaration)) {
      walk_class(*record);
    } else if (const auto* pattern = dyn_cast<ClassTemplateDecl>(declaration)) {
      walk_class(*pattern->getTemplatedDecl());
    } else if (const auto* befriended = dyn_cast<FriendDecl>(declaration)) {
      walk(befriended->getFriendDecl());
    } else if (declaration->isTemplated() || !wants_code_) {
      return;
    } else if (const auto* function = dyn_cast<FunctionDecl>(declaration)) {
      walk_function(*function);
    } else if (const auto* variable = dyn_cast<VarDecl>(declaration)) {
      walk_variable(*variable);
    } else if (const auto* field = dyn_cast<FieldDecl>(declaration)) {
      walk_in(*field, field->getInClassInitializer(), true);
    }
  }

private:
  void walk_class(const CXXRecordDecl& record) {
    if (!record.isThisDeclarationADefinition() || record.isLambda()) return;
    const CXXRecordDecl* pattern = record.getTemplateInstantiationPattern();
    if (!source_.has_join_points((pattern ? pattern : &record)->getLocation())) return;
    if (!seen_.insert(&record).second) return;
    (record.isDependentContext() ? program_.class_templates : program_.classes).push_back(&record);
    for (const Decl* member : record.decls()) walk(member);
  }

  void walk_function(const FunctionDecl& function) {
    const Stmt* body = function.doesThisDeclarationHaveABody() ? function.getBody() : nullptr;
    if (!source_.has_join_points(body ? body->getBeginLoc() : function.getLocation())) return;
    if (function.isImmediateFunction() || !seen_.insert(&function).second) return;
    for (const ParmVarDecl* parameter : function.parameters())
      if (!parameter->hasInheritedDefaultArg() && !parameter->hasUninstantiatedDefaultArg())
        walk_in(*parameter, parameter->getInit(), true);

    const bool is_special = isa<CXXConstructorDecl, CXXDestructorDecl>(function);
    if (function.isDefaulted() && !is_special && !function.isDeleted())
      program_.occurrences.push_back(
          {Kind::execution, &function, nullptr, &function, nullptr, true});
    // One that is defaulted outside its class gets a body in place of `= default`.
    const bool is_rewritten =
        is_special && function.isExplicitlyDefaulted() && function.isUserProvided();
    if (function.isDefaulted() ? !is_rewritten : !body) return;
    program_.functions.push_back(&function);
    if (!is_in_lambda_class(function))
      program_.occurrences.push_back({!is_special                         ? Kind::execution
                                      : isa<CXXConstructorDecl>(function) ? Kind::construction
                                                                          : Kind::destruction,
                                      &function, nullptr, &function});
    if (is_rewritten) return;
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function))
      for (const CXXCtorInitializer* initializer : constructor->inits())
        if (initializer->isWritten()) walk_in(function, initializer->getInit(), true);
    walk_in(function, body, true);
  }

  void walk_variable(const VarDecl& variable) {
    const bool at_run_time = !variable.isConstexpr() && !variable.hasAttr<ConstInitAttr>();
    if (!variable.isLocalVarDecl()) {
      if (seen_.insert(&variable).second) walk_in(variable, variable.getInit(), at_run_time);
      return;
    }
    if (const auto* array = source_.ast.getAsVariableArrayType(variable.getType()))
      walk(array->getSizeExpr());
    const llvm::SaveAndRestore evaluated(at_run_time_, at_run_time_ && at_run_time);
    walk(variable.getInit());
    if (const auto* decomposition = dyn_cast<DecompositionDecl>(&variable))
      for (const BindingDecl* binding : decomposition->bindings())
        if (const VarDecl* holder = binding->getHoldingVar()) add_hidden_call(holder->getInit());
  }

  void walk_in(const Decl& owner, const Stmt* code, bool at_run_time) {
    if (!code || !source_.has_join_points(code->getBeginLoc())) return;
    program_.code.emplace_back(&owner, code);
    if (is_instantiated(owner) &&
        !llvm::is_contained(llvm::ArrayRef(program_.instantiated_code).take_back(), &owner))
      program_.instantiated_code.push_back(&owner);
    const llvm::SaveAndRestore in(owner_, &owner);
    const llvm::SaveAndRestore evaluated(at_run_time_, at_run_time);
    walk(code);
  }

  /// A constant expression may still hold a lambda that is called at run time.
  void walk_constant(const Stmt* code) {
    const llvm::SaveAndRestore evaluated(at_run_time_, false);
    walk(code);
  }

  void add_call(const Stmt& call, const FunctionDecl* callee,
                const CXXRewrittenBinaryOperator* rewritten = nullptr) {
    // The operators of a fold expression have no text of their own.
    const auto token = isa<CXXOperatorCallExpr, BinaryOperator>(call)
                           ? source_.find_token(cast<Expr>(call).getExprLoc())
                           : std::nullopt;
    const bool is_hidden =
        (token && source_.unit.text(*token) == "...") || &call == unwritten_test_;
    if (at_run_time_ && !source_.is_for_parser_only(cast<Expr>(call).getExprLoc()))
      program_.occurrences.push_back({Kind::call, callee, &call, owner_, rewritten, is_hidden,
                                      false, is_bound_by_openmp(rewritten ? *rewritten : call)});
  }

  bool is_bound_by_openmp(const Stmt& code) const {
    return is_atomic_ || loop_controls_.contains(&code);
  }

  void bind_loop_controls(const Stmt* nest, unsigned depth) {
    for (const Stmt* control : loop_controls(nest, depth)) loop_controls_.insert(control);
  }

  void add_data(Kind kind, const Expr& code, const FunctionDecl* function, bool is_assigned) {
    const SourceManager& sources = source_.ast.getSourceManager();
    if (!is_intrinsic(sources, code.getExprLoc()) && !source_.is_for_parser_only(code.getExprLoc()))
      program_.occurrences.push_back({kind, function, &code, owner_, nullptr, false, false,
                                      is_bound_by_openmp(code), is_assigned});
  }

  /// The first to ask for a variable, which is the outermost, says how it is used.
  void add_access(const Expr& use, std::initializer_list<Kind> kinds, bool is_assigned = false) {
    const std::optional<NamedVariable> named = named_variable(use);
    if (!named || !accessed_.insert(named->name).second) return;
    for (const Kind kind : kinds) add_data(kind, *use.IgnoreParens(), nullptr, is_assigned);
  }

  void add_data(const Expr& code) {
    if (const FunctionDecl* operation = builtins_.declaration_of(code))
      if (const auto token = source_.find_token(code.getExprLoc());
          token && source_.unit.text(*token) != "...")
        add_data(Kind::builtin, code, operation, false);
    const auto* load = dyn_cast<ImplicitCastExpr>(&code);
    const auto* binary = dyn_cast<BinaryOperator>(&code);
    const auto* unary = dyn_cast<UnaryOperator>(&code);
    if (load && load->getCastKind() == CK_LValueToRValue)
      add_access(*load->getSubExpr(), {Kind::get});
    else if (binary && binary->isCompoundAssignmentOp())
      add_access(*binary->getLHS(), {Kind::get, Kind::set}, true);
    else if (binary && binary->isAssignmentOp())
      add_access(*binary->getLHS(), {Kind::set}, true);
    else if (unary && unary->isIncrementDecrementOp())
      add_access(*unary->getSubExpr(), {Kind::get, Kind::set}, true);
    else
      add_access(code, {Kind::ref});
    if (const auto* member = dyn_cast<MemberExpr>(&code); member && !member->isArrow())
      add_access(*member->getBase()->IgnoreImpCasts(), {});
  }

  void walk_directive(const OMPExecutableDirective& directive) {
    const bool wanted_data = std::exchange(wants_data_, false);
    for (const OMPClause* clause : directive.clauses())
      for (const Stmt* part : clause->children()) walk(part);
    wants_data_ = wanted_data;

    if (const auto* loop = dyn_cast<OMPLoopBasedDirective>(&directive)) {
      directed_ = directive.getRawStmt();
      bind_loop_controls(directed_, loop->getLoopsNumber());
    }
    const auto* atomic = dyn_cast<OMPAtomicDirective>(&directive);
    if (atomic && atomic->getExpr()) atomic_operand_ = atomic->getExpr()->IgnoreParenImpCasts();
    const llvm::SaveAndRestore inside(is_atomic_, atomic != nullptr);
    for (const Stmt* child : directive.children()) walk(child);
  }

  void add_construction(const CXXConstructExpr& construction) {
    if (at_run_time_ && !construction.isElidable() &&
        !construction.getConstructor()->isImmediateFunction())
      program_.occurrences.push_back({Kind::call, construction.getConstructor(), &construction,
                                      owner_, nullptr,
                                      construction.getParenOrBraceRange().isInvalid() ||
                                          construction.isStdInitListInitialization()});
  }

  void add_hidden_call(const Expr* expression) {
    const auto* call = expression ? dyn_cast<CallExpr>(expression->IgnoreImplicit()) : nullptr;
    if (const FunctionDecl* callee = call ? advisable_callee(*call) : nullptr)
      program_.occurrences.push_back({Kind::call, callee, call, owner_, nullptr, true});
  }

  void walk_loop(const CXXForRangeStmt& loop) {
    const auto* call = dyn_cast<CallExpr>(as_written(loop.getRangeInit())->IgnoreParens());
    program_.occurrences.push_back({Kind::loop, call ? advisable_callee(*call) : nullptr, &loop,
                                    owner_, nullptr, false, &loop == directed_});
    for (const DeclStmt* end : {loop.getBeginStmt(), loop.getEndStmt()})
      add_hidden_call(cast<VarDecl>(end->getSingleDecl())->getInit());
    for (const Expr* step : {loop.getCond(), loop.getInc(), loop.getLoopVariable()->getInit()})
      add_hidden_call(step);
    walk(loop.getInit());
    walk(loop.getRangeInit());
    walk(loop.getBody());
  }

  /// Whether it has walked the statement's parts too.
  bool walk_special(const Stmt& statement) {
    if (const auto* declarations = dyn_cast<DeclStmt>(&statement)) {
      for (const Decl* declaration : declarations->decls()) walk(declaration);
    } else if (const auto* lambda = dyn_cast<LambdaExpr>(&statement)) {
      for (const Expr* initializer : lambda->capture_inits()) walk(initializer);
      if (!lambda->isGenericLambda()) walk_function(*lambda->getCallOperator());
    } else if (const auto* loop = dyn_cast<CXXForRangeStmt>(&statement)) {
      walk_loop(*loop);
    } else if (const auto* constant = dyn_cast<ConstantExpr>(&statement)) {
      walk_constant(constant->getSubExpr());
    } else if (const auto* branch = dyn_cast<IfStmt>(&statement); branch && branch->isConstexpr()) {
      walk(branch->getInit());
      walk(branch->getNondiscardedCase(source_.ast).value_or(nullptr));
    } else if (const auto* rewritten = dyn_cast<CXXRewrittenBinaryOperator>(&statement)) {
      const auto parts = rewritten->getDecomposedForm();
      const auto* call = dyn_cast<CallExpr>(parts.InnerBinOp);
      add_call(*parts.InnerBinOp, call ? advisable_callee(*call) : nullptr, rewritten);
      walk(parts.LHS);
      walk(parts.RHS);
    } else if (const auto* coroutine = dyn_cast<CoroutineBodyStmt>(&statement)) {
      walk(coroutine->getBody());
    } else if (const auto* result = dyn_cast<CoreturnStmt>(&statement)) {
      walk(result->getOperand());
    } else if (const auto* await = dyn_cast<CoawaitExpr>(&statement)) {
      walk(await->getOperand());
    } else if (const auto* yield = dyn_cast<CoyieldExpr>(&statement)) {
      if (const auto* call = dyn_cast<CallExpr>(yield->getOperand()->IgnoreImplicit()))
        walk(call->getArg(0));
    } else if (const auto* directive = dyn_cast<OMPExecutableDirective>(&statement)) {
      walk_directive(*directive);
    } else if (const auto* region = dyn_cast<CapturedStmt>(&statement)) {
      walk(region->getCapturedStmt());
    } else if (const auto* type = dyn_cast<CXXTypeidExpr>(&statement)) {
      return !type->isPotentiallyEvaluated();
    } else {
      return isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, RequiresExpr,
                 SubstNonTypeTemplateParmExpr>(statement);
    }
    return true;
  }

  void walk(const Stmt* statement) {
    const llvm::SaveAndRestore atomic(is_atomic_, is_atomic_ && statement != atomic_operand_);
    if (!statement || walk_special(*statement)) return;
    if (wants_data_ && at_run_time_ && isa<Expr>(statement)) add_data(*cast<Expr>(statement));
    if (const auto* call = dyn_cast<CallExpr>(statement)) {
      add_call(*call, advisable_callee(*call));
    } else if (const auto* construction = dyn_cast<CXXConstructExpr>(statement)) {
      add_construction(*construction);
    } else if (const auto* attributed = dyn_cast<AttributedStmt>(statement)) {
      if (hasSpecificAttr<LoopHintAttr>(attributed->getAttrs()))
        directed_ = attributed->getSubStmt();
    } else if (isa<UnaryOperator, BinaryOperator, ArraySubscriptExpr>(statement)) {
      add_call(*statement, nullptr);
    } else if (const auto* loop = dyn_cast<ForStmt>(statement)) {
      bind_loop_controls(loop, source_.simd_depth(loop->getForLoc()));
    } else if (const auto* name = dyn_cast<DeclRefExpr>(statement)) {
      if (const auto* clause = dyn_cast<OMPCapturedExprDecl>(name->getDecl()))
        walk(clause->getInit());
    }
    const Expr* test = test_of_declared_condition(*statement);
    for (const Stmt* child : statement->children()) {
      if (test && child == test) unwritten_test_ = test->IgnoreImplicit();
      walk(child);
    }
  }

  const Source& source_;
  bool wants_code_;
  bool wants_data_;
  BuiltinOperators builtins_{source_.ast};
  llvm::DenseSet<const Expr*> accessed_;
  Program program_;
  llvm::DenseSet<const Decl*> seen_;
  const Decl* owner_ = nullptr;
  bool at_run_time_ = true;
  /// The statement to which the latest pragma applies.
  const Stmt* directed_ = nullptr;
  const Stmt* unwritten_test_ = nullptr;
  llvm::DenseSet<const Stmt*> loop_controls_;
  /// Inside an `omp atomic`, of which only this operand is ordinary code.
  bool is_atomic_ = false;
  const Stmt* atomic_operand_ = nullptr;
};

} // namespace

Program walk(const Source& source, llvm::ArrayRef<const Decl*> instantiations, bool with_data) {
  Walker walker(source, true, with_data);
  walker.walk(source.ast.getTranslationUnitDecl());
  for (const Decl* instantiation : instantiations) walker.walk(instantiation);
  return walker.take();
}

Program walk_classes(const Source& source) {
  Walker walker(source, false, false);
  walker.walk(source.ast.getTranslationUnitDecl());
  return walker.take();
}

QualType this_type(const Decl& owner) {
  if (const auto* field = dyn_cast<FieldDecl>(&owner)) return type_of(*field->getParent());
  const auto* method = dyn_cast<CXXMethodDecl>(&owner);
  if (!method || !method->isImplicitObjectMemberFunction()) return {};
  const CXXRecordDecl& parent = *method->getParent();
  if (!parent.isLambda()) return type_of(parent);
  if (parent.getLambdaCaptureDefault() == LCD_None &&
      llvm::none_of(parent.captures(), [](const LambdaCapture& it) { return it.capturesThis(); }))
    return {};
  const auto* field = dyn_cast_or_null<FieldDecl>(parent.getLambdaContextDecl());
  return this_type(field ? *field : *cast<Decl>(parent.getDeclContext()));
}

SourceRange written_range(const Stmt& code) {
  const auto* expression = dyn_cast<Expr>(&code);
  if (!expression) return code.getSourceRange();
  expression = expression->IgnoreImplicit();
  if (is_implicit_conversion(expression))
    return written_range(*cast<CXXMemberCallExpr>(expression)->getImplicitObjectArgument());
  if (is_implicit_call(expression)) return written_range(*cast<CallExpr>(expression)->getArg(0));
  // Clang's own range would be that of the rewritten form.
  if (const auto* rewritten = dyn_cast<CXXRewrittenBinaryOperator>(expression))
    return {rewritten->getLHS()->getBeginLoc(), rewritten->getRHS()->getEndLoc()};
  // Once instantiated, `new T` without an initialiser ends at its keyword.
  if (const auto* made = dyn_cast<CXXNewExpr>(expression);
      made && made->getEndLoc() == made->getBeginLoc())
    return {made->getBeginLoc(), made->getAllocatedTypeSourceInfo()->getTypeLoc().getEndLoc()};
  return expression->getSourceRange();
}

bool is_implicit_call(const Stmt* statement) {
  const auto* call = dyn_cast<CXXOperatorCallExpr>(statement);
  return call ? call->getOperator() == OO_Arrow : is_implicit_conversion(statement);
}

bool is_current_location(const CallExpr& call) {
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(call.getDirectCallee());
  return method && method->getIdentifier() && method->getName() == "current" &&
         method->getParent()->isInStdNamespace() &&
         method->getParent()->getName() == "source_location";
}

bool is_implicit_conversion(const Stmt* statement) {
  const auto* call = dyn_cast<CXXMemberCallExpr>(statement);
  const auto* member = call ? dyn_cast<MemberExpr>(call->getCallee()) : nullptr;
  return member && isa<CXXConversionDecl>(member->getMemberDecl()) &&
         member->getMemberLoc().isInvalid();
}

const Expr* as_written(const Expr* expression) {
  for (;;) {
    expression = expression->IgnoreImplicit();
    const auto* construction = dyn_cast<CXXConstructExpr>(expression);
    if (construction && !isa<CXXTemporaryObjectExpr>(construction) &&
        construction->getNumArgs() > 0 && construction->getParenOrBraceRange().isInvalid() &&
        !construction->isListInitialization())
      expression = construction->getArg(0);
    else if (is_implicit_conversion(expression))
      expression = cast<CXXMemberCallExpr>(expression)->getImplicitObjectArgument();
    else
      return expression;
  }
}

bool is_in_lambda_class(const Decl& declaration) {
  const auto* parent = dyn_cast<CXXRecordDecl>(declaration.getDeclContext());
  return parent && parent->isLambda();
}

void for_each_own_statement(const Stmt* root, llvm::function_ref<void(const Stmt&)> visit) {
  if (!root) return;
  visit(*root);
  if (const auto* lambda = dyn_cast<LambdaExpr>(root)) {
    for (const Expr* initializer : lambda->capture_inits())
      for_each_own_statement(initializer, visit);
  } else if (const auto* region = dyn_cast<CapturedStmt>(root)) {
    for_each_own_statement(region->getCapturedStmt(), visit);
  } else {
    for (const Stmt* child : root->children()) for_each_own_statement(child, visit);
  }
}

} // namespace hpcweave::weaver
