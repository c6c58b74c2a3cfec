#include "interpreter.hpp"

#include "knowledge.hpp"
#include "survey.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/StmtOpenMP.h>
#include <llvm/Support/SaveAndRestore.h>

namespace hpcweave::safety {

using namespace clang;

namespace {

/// The `p` of `uintptr_t(p) % 64` or `uintptr_t(p) & 63`.
const Expr* pointer_tested_for_alignment(const BinaryOperator& test, const ASTContext& context) {
  constexpr std::int64_t page_size = 4096;
  if (test.getOpcode() != BO_Rem && test.getOpcode() != BO_And) return nullptr;
  const Expr* pointer = test.getLHS()->IgnoreParenCasts();
  if (!pointer->getType()->isPointerType() && !pointer->getType()->isArrayType()) return nullptr;
  const std::optional<llvm::APSInt> constant = test.getRHS()->getIntegerConstantExpr(context);
  if (!constant || *constant < 0 || *constant > page_size) return nullptr;
  return llvm::isPowerOf2_64(constant->getZExtValue() + (test.getOpcode() == BO_And)) ? pointer
                                                                                      : nullptr;
}

} // namespace

Interpreter::Interpreter(const Stmt& body, const FunctionDecl& function,
                         ArrayRef<const ValueDecl*> own, bool is_vouched)
    : body_(&body), context_(function.getASTContext()), frame_(&frames_.emplace_back()) {
  frame_->function = &function;
  frame_->voucher = is_vouched ? frame_ : nullptr;
  frame_->self = only(memory_.shared(nullptr));
  for (const ValueDecl* variable : own) frame_->variables[variable] = only(memory_.granted());
}

Interpreter::Interpreter(const FunctionDecl& function, SourceLocation called_at)
    : context_(function.getASTContext()), frame_(&frames_.emplace_back()) {
  frame_->function = &function;
  entry_ = {&function, called_at, &function, only(memory_.make_unknown())};
  for (const ParmVarDecl* parameter : function.parameters())
    entry_.arguments.push_back(
        {stand_in_for(parameter->getType(), called_at), only(memory_.make_unknown())});
}

const Expr* Interpreter::stand_in_for(QualType parameter, SourceLocation where) const {
  return new (context_) OpaqueValueExpr(where, parameter.getNonReferenceType(),
                                        parameter->isReferenceType() ? VK_LValue : VK_PRValue);
}

std::vector<Hazard> Interpreter::find_hazards() {
  do {
    ++pass_;
    if (body_)
      execute(body_);
    else
      memory_.merge(frame_->result, invoke(entry_));
  } while (memory_.take_growth() && !has_given_up_);
  return frame_->hazards;
}

Places Interpreter::unknown_parameters() const {
  Places parameters;
  for (const Argument& argument : entry_.arguments) parameters.set_union(argument.places);
  return parameters;
}

void Interpreter::execute(const Stmt* statement) {
  if (!statement || has_given_up_) return;
  if (const auto* expression = dyn_cast<Expr>(statement)) {
    evaluate(expression);
  } else if (const auto* declarations = dyn_cast<DeclStmt>(statement)) {
    for (const Decl* declaration : declarations->decls())
      if (const auto* variable = dyn_cast<VarDecl>(declaration)) declare(*variable);
  } else if (const auto* attributed = dyn_cast<AttributedStmt>(statement)) {
    const llvm::SaveAndRestore vouch(frame_->voucher,
                                     is_vouched_for(*attributed) ? frame_ : frame_->voucher);
    execute(attributed->getSubStmt());
  } else if (const auto* exit = dyn_cast<ReturnStmt>(statement)) {
    if (exit->getRetValue()) give_result(*exit->getRetValue());
  } else if (const auto* assembly = dyn_cast<AsmStmt>(statement)) {
    execute_assembly(*assembly);
  } else if (const auto* directive = dyn_cast<OMPExecutableDirective>(statement)) {
    if (directive->hasAssociatedStmt()) execute(directive->getRawStmt());
  } else if (const auto* branch = dyn_cast<IfStmt>(statement); branch && branch->isConstexpr()) {
    execute(branch->getInit());
    execute(branch->getNondiscardedCase(context_).value_or(nullptr));
  } else {
    if (const auto* handler = dyn_cast<CXXCatchStmt>(statement))
      if (const VarDecl* caught = handler->getExceptionDecl())
        bind(*frame_, *caught,
             caught->getType()->isPointerType() ? only(memory_.shared(caught))
                                                : made_by(*frame_, handler));
    for (const Stmt* child : statement->children()) execute(child);
  }
}

/// An empty statement is only a barrier to the optimiser, and a library's wrap single instructions.
void Interpreter::execute_assembly(const AsmStmt& assembly) {
  const SourceLocation where = assembly.getAsmLoc();
  if (author_at(where) != Author::system &&
      !StringRef(assembly.generateAsmString(context_)).trim().empty())
    report(HazardKind::assembly, nullptr, where);
  for (const Expr* input : assembly.inputs()) evaluate(input);
  for (const Expr* output : assembly.outputs()) write(evaluate(output), output->getBeginLoc());
}

void Interpreter::declare(const VarDecl& variable) {
  const bool is_vouched = is_vouched_for(variable);
  const llvm::SaveAndRestore vouch(frame_->voucher, is_vouched ? frame_ : frame_->voucher);
  const Places value = evaluate(variable.getInit());
  if (!variable.hasLocalStorage()) {
    if (author_of(variable) == Author::user && varies_by_block(variable.getInit()))
      report(HazardKind::first_block_wins, &variable, variable.getLocation());
    return;
  }

  const QualType type = variable.getType();
  bind(*frame_, variable, is_vouched ? grant(value, type) : value);
  destroy(frame_->variables.lookup(&variable), type, &variable, variable.getLocation());
  if (const auto* cleanup = variable.getAttr<CleanupAttr>()) {
    const Argument address{stand_in_for(context_.getPointerType(type), variable.getLocation()),
                           memory_.address_of(frame_->variables.lookup(&variable))};
    invoke({cleanup, variable.getLocation(), cleanup->getFunctionDecl(), {}, {address}});
  }
  if (const auto* decomposed = dyn_cast<DecompositionDecl>(&variable))
    for (const BindingDecl* part : decomposed->bindings()) {
      if (const VarDecl* holder = part->getHoldingVar()) declare(*holder);
      const Places named = evaluate(part->getBinding());
      memory_.merge(frame_->variables[part], named);
    }
}

/// Whether `value` uses a parameter or a local that is no constant.
bool Interpreter::varies_by_block(const Stmt* value) const {
  if (!value || isa<UnaryExprOrTypeTraitExpr>(value)) return false;
  if (const auto* name = dyn_cast<DeclRefExpr>(value))
    return !name->isNonOdrUse() && frame_->variables.contains(name->getDecl());
  return llvm::any_of(value->children(), [&](const Stmt* part) { return varies_by_block(part); });
}

void Interpreter::bind(Frame& frame, const ValueDecl& variable, const Places& value) {
  if (variable.getType()->isReferenceType()) {
    memory_.merge(frame.variables[&variable], value);
  } else {
    const Places storage = made_by(frame, &variable);
    frame.variables[&variable] = storage;
    memory_.copy(storage, value, variable.getType());
  }
}

void Interpreter::give_result(const Expr& value) {
  Places places = evaluate(&value);
  if (!value.isGLValue() && !places.empty()) {
    const Places storage = made_by(*frame_, frame_->function);
    memory_.copy(storage, places, value.getType());
    places = storage;
  }
  memory_.merge(frame_->result, places);
}

Places Interpreter::made_by(Frame& frame, const void* maker) {
  Object*& object = frame.made[maker];
  if (!object) object = memory_.make_local();
  return only(object);
}

Places Interpreter::evaluate(const Expr* expression) {
  if (!expression || isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(expression)) return {};
  if (const auto* query = dyn_cast<CXXTypeidExpr>(expression)) {
    if (query->isPotentiallyEvaluated()) evaluate(query->getExprOperand());
    return {};
  }
  if (const auto* thrown = dyn_cast<CXXThrowExpr>(expression)) {
    evaluate_throw(*thrown);
    return {};
  }

  if (const auto* name = dyn_cast<DeclRefExpr>(expression)) {
    if (differs_by_thread(*name->getDecl()))
      report(HazardKind::thread_local_read, name->getDecl(), name->getLocation());
    const bool is_pointer = name->getType()->isFunctionPointerType();
    const FunctionDecl* constant = is_pointer ? named_function(*name) : nullptr;
    return constant ? memory_.address_of(evaluate_name(*constant))
                    : evaluate_name(*name->getDecl());
  }
  if (isa<CXXThisExpr>(expression)) return evaluate_this();
  if (const auto* access = dyn_cast<MemberExpr>(expression)) return evaluate_member(*access);
  if (const auto* cast = dyn_cast<CastExpr>(expression)) return evaluate_cast(*cast);
  if (const auto* unary = dyn_cast<UnaryOperator>(expression)) return evaluate_unary(*unary);
  if (const auto* binary = dyn_cast<BinaryOperator>(expression)) return evaluate_binary(*binary);
  if (const auto* call = dyn_cast<CallExpr>(expression)) return evaluate_call(*call);
  if (const auto* made = dyn_cast<CXXConstructExpr>(expression))
    return evaluate_construction(*made);
  if (const auto* lambda = dyn_cast<LambdaExpr>(expression)) return evaluate_lambda(*lambda);
  if (const auto* allocation = dyn_cast<CXXNewExpr>(expression)) return evaluate_new(*allocation);
  if (const auto* list = dyn_cast<InitListExpr>(expression))
    return list->isTransparent() ? evaluate(list->getInit(0)) : evaluate_list(*list, list->inits());
  if (const auto* list = dyn_cast<CXXParenListInitExpr>(expression))
    return evaluate_list(*list, list->getInitExprs());
  if (const auto* given = dyn_cast<CXXDefaultArgExpr>(expression))
    return evaluate(given->getExpr());
  if (const auto* given = dyn_cast<CXXDefaultInitExpr>(expression))
    return evaluate(given->getExpr());
  if (const auto* opaque = dyn_cast<OpaqueValueExpr>(expression))
    return evaluate(opaque->getSourceExpr());

  if (const auto* element = dyn_cast<ArraySubscriptExpr>(expression)) {
    evaluate(element->getIdx());
    return evaluate_object(*element->getBase());
  }
  if (const auto* choice = dyn_cast<AbstractConditionalOperator>(expression)) {
    evaluate(choice->getCond());
    Places either = evaluate(choice->getTrueExpr());
    either.set_union(evaluate(choice->getFalseExpr()));
    return either;
  }
  if (const auto* temporary = dyn_cast<MaterializeTemporaryExpr>(expression)) {
    Places storage = made_by(*frame_, temporary);
    memory_.copy(storage, evaluate(temporary->getSubExpr()), temporary->getType());
    return storage;
  }
  if (const auto* temporary = dyn_cast<CXXBindTemporaryExpr>(expression)) {
    Places value = evaluate(temporary->getSubExpr());
    destroy(value, temporary->getType(), temporary, temporary->getExprLoc());
    return value;
  }
  if (const auto* list = dyn_cast<CXXStdInitializerListExpr>(expression)) {
    Places storage = made_by(*frame_, list);
    const Places elements = memory_.address_of(evaluate(list->getSubExpr()));
    for (const FieldDecl* field : list->getType()->getAsCXXRecordDecl()->fields())
      memory_.initialise_member(storage, *field, elements);
    return storage;
  }
  if (const auto* deletion = dyn_cast<CXXDeleteExpr>(expression)) {
    const Places objects = evaluate_object(*deletion->getArgument());
    write(objects, deletion->getExprLoc());
    destroy(objects, deletion->getDestroyedType(), deletion, deletion->getExprLoc(),
            /*may_be_derived=*/true);
    if (const FunctionDecl* release = deletion->getOperatorDelete())
      if (author_of(*release) == Author::user) invoke({deletion, deletion->getExprLoc(), release});
    return {};
  }
  if (const auto* atomic = dyn_cast<AtomicExpr>(expression))
    if (!atomic->getOpAsString().contains("load"))
      write(evaluate_object(*atomic->getPtr()), atomic->getExprLoc());
  if (const auto* inherited = dyn_cast<CXXInheritedCtorInitExpr>(expression)) {
    Call call{inherited, inherited->getExprLoc(), inherited->getConstructor(), frame_->self};
    for (const ParmVarDecl* parameter : frame_->function->parameters())
      call.arguments.push_back({inherited, frame_->variables.lookup(parameter)});
    if (call.callee->hasBody()) enter(call);
    return {};
  }
  return evaluate_children(*expression);
}

/// The exception may be caught, so what makes it counts, but for hpcweave's and the library's own.
void Interpreter::evaluate_throw(const CXXThrowExpr& thrown) {
  if (author_at(thrown.getThrowLoc()) != Author::user) return;
  const llvm::SaveAndRestore making(is_making_exception_, true);
  evaluate(thrown.getSubExpr());
}

/// Right for the many nodes that only wrap another, and harmless for the rest.
Places Interpreter::evaluate_children(const Expr& expression) {
  Places places;
  for (const Stmt* child : expression.children()) {
    if (const auto* part = dyn_cast_or_null<Expr>(child))
      places.set_union(evaluate(part));
    else
      execute(child);
  }
  return places;
}

Places Interpreter::evaluate_object(const Expr& expression) {
  Places places = evaluate(&expression);
  return expression.getType()->isPointerType() ? memory_.pointees(places) : places;
}

Places Interpreter::evaluate_name(const ValueDecl& named) {
  if (const auto* function = dyn_cast<FunctionDecl>(&named))
    return only(memory_.function(*function));
  if (!isa<VarDecl, BindingDecl>(named)) return {};
  if (const auto local = frame_->variables.find(&named); local != frame_->variables.end())
    return local->second;

  if (!stack_.empty() && isLambdaCallOperator(frame_->function)) {
    const CXXRecordDecl& closure = *cast<CXXMethodDecl>(frame_->function)->getParent();
    for (const auto& [capture, field] : llvm::zip(closure.captures(), closure.fields()))
      if (capture.capturesVariable() && capture.getCapturedVar() == &named)
        return memory_.member(frame_->self, *field);
  }
  return only(memory_.shared(&named));
}

Places Interpreter::evaluate_this() {
  if (!stack_.empty() && isLambdaCallOperator(frame_->function)) {
    const CXXRecordDecl& closure = *cast<CXXMethodDecl>(frame_->function)->getParent();
    for (const auto& [capture, field] : llvm::zip(closure.captures(), closure.fields()))
      if (capture.capturesThis()) {
        Places captured = memory_.member(frame_->self, *field);
        return field->getType()->isPointerType() ? captured : memory_.address_of(captured);
      }
  }
  return memory_.address_of(frame_->self);
}

Places Interpreter::evaluate_member(const MemberExpr& access) {
  const Places objects = evaluate_object(*access.getBase());
  if (differs_by_thread(*access.getMemberDecl()))
    report(HazardKind::thread_local_read, access.getMemberDecl(), access.getMemberLoc());
  const auto* field = dyn_cast<FieldDecl>(access.getMemberDecl());
  if (field && overlays_address(*field) && author_at(access.getMemberLoc()) == Author::user)
    report(HazardKind::address_as_number, nullptr, access.getMemberLoc());
  return field ? memory_.member(objects, *field) : evaluate_name(*access.getMemberDecl());
}

Places Interpreter::evaluate_cast(const CastExpr& cast) {
  Places operand = evaluate(cast.getSubExpr());
  switch (cast.getCastKind()) {
  case CK_ArrayToPointerDecay:
  case CK_FunctionToPointerDecay: return memory_.address_of(operand);
  case CK_PointerToIntegral:
    if (author_at(cast.getExprLoc()) == Author::user)
      report(HazardKind::address_as_number, nullptr, cast.getExprLoc());
    return {};
  case CK_LValueBitCast:
  case CK_LValueToRValueBitCast:
    if (author_at(cast.getExprLoc()) == Author::user && cast.getType()->isArithmeticType() &&
        cast.getSubExpr()->getType()->isPointerType())
      report(HazardKind::address_as_number, nullptr, cast.getExprLoc());
    return cast.isPRValue() && cast.getType()->isArithmeticType() ? Places() : operand;
  case CK_BitCast:
    if (const QualType from = cast.getSubExpr()->IgnoreParenCasts()->getType()->getPointeeType();
        !from.isNull() && from->isPointerType() && author_at(cast.getExprLoc()) == Author::user &&
        cast.getType()->isPointerType() && reveals_address(from, cast.getType()->getPointeeType()))
      report(HazardKind::address_as_number, nullptr, cast.getExprLoc());
    return operand;
  case CK_IntegralToPointer:
    if (author_at(cast.getExprLoc()) == Author::system) return {};
    return only(memory_.shared(nullptr));
  default: return cast.isPRValue() && cast.getType()->isArithmeticType() ? Places() : operand;
  }
}

Places Interpreter::evaluate_unary(const UnaryOperator& operation) {
  Places operand = evaluate(operation.getSubExpr());
  if (operation.isIncrementDecrementOp()) write(operand, operation.getSubExpr()->getBeginLoc());
  if (operation.getOpcode() == UO_Deref) return memory_.pointees(operand);
  if (operation.getOpcode() == UO_AddrOf) return memory_.address_of(operand);
  return operand;
}

Places Interpreter::evaluate_binary(const BinaryOperator& operation) {
  const Expr &left_side = *operation.getLHS(), &right_side = *operation.getRHS();
  if (const Expr* pointer = pointer_tested_for_alignment(operation, context_)) {
    evaluate(pointer);
    return {};
  }
  Places right = evaluate(&right_side);
  Places left = operation.isPtrMemOp() ? evaluate_object(left_side) : evaluate(&left_side);
  if (operation.isAssignmentOp()) {
    write(left, left_side.getBeginLoc());
    memory_.copy(left, right, left_side.getType());
    return left;
  }
  if (operation.isPtrMemOp()) return left;
  if (operation.isCommaOp()) return right;
  if (!operation.getType()->isPointerType()) return {};
  return left_side.getType()->isPointerType() ? left : right;
}

Places Interpreter::evaluate_list(const Expr& list, ArrayRef<Expr*> elements) {
  Places storage = made_by(*frame_, &list);
  const auto value_of = [&](const Expr* element) {
    // In a default member initialiser, `this` is the aggregate.
    const bool is_default = isa_and_nonnull<CXXDefaultInitExpr>(element);
    const llvm::SaveAndRestore self(frame_->self, is_default ? storage : frame_->self);
    return evaluate(element);
  };

  const RecordDecl* record = list.getType()->getAsRecordDecl();
  llvm::SmallVector<const FieldDecl*> fields;
  if (const auto* braces = dyn_cast<InitListExpr>(&list); braces && record && record->isUnion())
    fields.push_back(braces->getInitializedFieldInUnion());
  else if (record)
    llvm::copy_if(record->fields(), std::back_inserter(fields),
                  [](const FieldDecl* field) { return !field->isUnnamedBitField(); });

  const auto* cxx = dyn_cast_or_null<CXXRecordDecl>(record);
  const std::size_t bases = cxx ? cxx->getNumBases() : 0;
  for (const auto& [index, element] : llvm::enumerate(elements)) {
    const Places value = value_of(element);
    if (index >= bases && index - bases < fields.size() && fields[index - bases])
      memory_.initialise_member(storage, *fields[index - bases], value);
    else if (element)
      memory_.copy(storage, value, element->getType());
  }
  return storage;
}

Places Interpreter::evaluate_lambda(const LambdaExpr& lambda) {
  const CXXRecordDecl* closure = lambda.getLambdaClass();
  if (frame_->voucher) vouched_closures_.insert(closure);
  Places storage = made_by(*frame_, &lambda);
  for (const auto& [value, field] : llvm::zip(lambda.capture_inits(), closure->fields()))
    memory_.initialise_member(storage, *field, evaluate(value));
  return storage;
}

Places Interpreter::evaluate_new(const CXXNewExpr& allocation) {
  Places storage = made_by(*frame_, &allocation);
  evaluate(allocation.getArraySize().value_or(nullptr));
  if (const FunctionDecl* acquire = allocation.getOperatorNew())
    if (author_of(*acquire) == Author::user)
      invoke({&allocation, allocation.getExprLoc(), acquire});
  for (const Expr* argument : allocation.placement_arguments()) {
    const Places placement = evaluate_object(*argument);
    if (!allocation.getOperatorNew()->isReservedGlobalPlacementOperator()) continue;
    storage = placement;
    write(storage, allocation.getExprLoc());
  }
  memory_.copy(storage, evaluate(allocation.getInitializer()), allocation.getAllocatedType());
  return memory_.address_of(storage);
}

void Interpreter::write(const Places& targets, SourceLocation where) {
  for (const Object* target : targets) {
    if (target->owner == Owner::unknown && !frame_->voucher)
      record({HazardKind::unknown_write, nullptr, nearest_to_user(where), {}, target});
    if (target->owner != Owner::shared) continue;
    const auto* named = dyn_cast_or_null<ValueDecl>(target->name);
    const bool is_pointee = target->is_behind_pointer && named &&
                            named->getType().getNonReferenceType()->isPointerType();
    report(is_pointee ? HazardKind::write_through_pointer : HazardKind::write, named, where);
  }
}

void Interpreter::report(HazardKind kind, const NamedDecl* subject, SourceLocation where) {
  if (!frame_->voucher) record({kind, subject, nearest_to_user(where)});
}

/// A DSL's template may call a user's function pointer with no line of the user's among the
/// callers. The line that instantiated the template then stands in.
SourceLocation Interpreter::nearest_to_user(SourceLocation where) const {
  const auto is_users = [&](const Frame* frame) {
    return author_of(*frame->function) == Author::user;
  };
  if (is_users(&frames_.front()) || llvm::any_of(stack_, is_users)) return where;
  for (const DeclContext* scope = frame_->function; scope; scope = scope->getParent())
    if (const auto* function = dyn_cast<FunctionDecl>(scope))
      if (author_at(function->getPointOfInstantiation()) == Author::user)
        return function->getPointOfInstantiation();
  return where;
}

void Interpreter::record(Hazard hazard) {
  const auto is_same = [&](const Hazard& known) {
    if (hazard.written) return known.written == hazard.written;
    return known.kind == hazard.kind && known.subject == hazard.subject &&
           known.where == hazard.where && known.call == hazard.call;
  };
  has_given_up_ |= !body_ && hazard.is_fault();
  if (llvm::none_of(frame_->hazards, is_same)) frame_->hazards.push_back(std::move(hazard));
}

/// Whether the standard library, and not another library, asked for what is now running.
bool Interpreter::is_inside_standard_library() const {
  for (const Frame* frame : llvm::reverse(stack_)) {
    if (is_in_standard_library(*frame->function)) return true;
    if (author_of(*frame->function) != Author::system) break;
  }
  return false;
}

Author Interpreter::author_at(SourceLocation where) const {
  return author_of(where, context_.getSourceManager());
}

} // namespace hpcweave::safety
