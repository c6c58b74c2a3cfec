#include "interpreter.hpp"

#include "knowledge.hpp"
#include "survey.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <llvm/Support/SaveAndRestore.h>

namespace hpcweave::safety {

using namespace clang;

namespace {

constexpr std::size_t max_call_depth = 256;
constexpr std::size_t max_frames = 100'000;

bool is_among(const CXXRecordDecl& record, ArrayRef<TemplateArgument> arguments) {
  return llvm::any_of(arguments, [&](const TemplateArgument& argument) {
    if (argument.getKind() == TemplateArgument::Pack)
      return is_among(record, argument.pack_elements());
    if (argument.getKind() != TemplateArgument::Type) return false;
    const QualType type = argument.getAsType();
    const CXXRecordDecl* given = type->getPointeeCXXRecordDecl() ? type->getPointeeCXXRecordDecl()
                                                                 : type->getAsCXXRecordDecl();
    return given && (declaresSameEntity(given, &record) ||
                     (given->hasDefinition() && given->isDerivedFrom(&record)));
  });
}

/// Whether `function`, or a template around it, was instantiated with `record`.
bool is_instantiated_with(const FunctionDecl* function, const CXXRecordDecl& record) {
  for (const DeclContext* scope = function; scope; scope = scope->getParent()) {
    const TemplateArgumentList* arguments = nullptr;
    if (const auto* outer = dyn_cast<FunctionDecl>(scope))
      arguments = outer->getTemplateSpecializationArgs();
    else if (const auto* outer = dyn_cast<ClassTemplateSpecializationDecl>(scope))
      arguments = &outer->getTemplateArgs();
    if (arguments && is_among(record, arguments->asArray())) return true;
  }
  return false;
}

bool is_shared(const Object* object) { return object->owner == Owner::shared; }

/// The type of what an argument lets the callee reach, or none if it is passed by value.
QualType reached_type(const Expr& argument) {
  return argument.isGLValue() ? argument.getType() : argument.getType()->getPointeeType();
}

} // namespace

Places Interpreter::evaluate_call(const CallExpr& expression) {
  const Expr* callee = expression.getCallee()->IgnoreParens();
  if (isa<CXXPseudoDestructorExpr>(callee) || expression.isUnevaluatedBuiltinCall(context_))
    return {};

  const bool is_operator = isa<CXXOperatorCallExpr>(expression);
  Call call{&expression, is_operator ? expression.getBeginLoc() : expression.getExprLoc(),
            expression.getDirectCallee()};
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(call.callee);
  ArrayRef<const Expr*> arguments(expression.getArgs(), expression.getNumArgs());
  const Expr* object = nullptr;
  if (const auto* member_call = dyn_cast<CXXMemberCallExpr>(&expression)) {
    object = member_call->getImplicitObjectArgument();
  } else if (is_operator && method && !method->isExplicitObjectMemberFunction()) {
    object = arguments.front();
    arguments = arguments.drop_front();
  }
  if (object) call.self = evaluate_object(*object);
  for (const Expr* argument : arguments) call.arguments.push_back({argument, evaluate(argument)});

  if (!call.callee) {
    const auto* member_pointer = object ? dyn_cast<BinaryOperator>(callee) : nullptr;
    const Expr& pointer = member_pointer ? *member_pointer->getRHS() : *callee;
    return call_through(evaluate(&pointer), pointer.getType(), call);
  }
  const auto* access = dyn_cast<MemberExpr>(callee);
  if (method && method->isVirtual() && object && !(access && access->hasQualifier())) {
    const CXXMethodDecl* exact = method->getDevirtualizedMethod(object, /*IsAppleKext=*/false);
    if (!exact) return call_virtual(call);
    call.callee = exact;
  }
  return invoke(call);
}

Places Interpreter::evaluate_construction(const CXXConstructExpr& construction) {
  const CXXConstructorDecl* constructor = construction.getConstructor();
  Call call{&construction, construction.getExprLoc(), constructor, made_by(*frame_, &construction)};
  for (const Expr* argument : construction.arguments())
    call.arguments.push_back({argument, evaluate(argument)});
  invoke(call);
  // Order is ignored, so what a shared_ptr will do at the end can be run now.
  if (const CXXMethodDecl* disposer = disposer_of(*constructor->getParent()))
    invoke({&construction, call.where, disposer, call.self});
  // So can what a library may call through one of its own base classes, such as std::streambuf.
  const CXXRecordDecl& made = *constructor->getParent();
  if (made.isPolymorphic() && author_of(made) == Author::user)
    for (const auto& [overridden, overrider] : final_overriders(made))
      if (author_of(*overridden) == Author::system && author_of(*overrider) == Author::user &&
          !isa<CXXDestructorDecl>(overrider))
        invoke({&construction, call.where, overrider, call.self});
  return is_vouched_for(*constructor) ? only(memory_.granted()) : call.self;
}

void Interpreter::destroy(const Places& objects, QualType type, const void* site,
                          SourceLocation where, bool may_be_derived) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition() || record->hasTrivialDestructor()) return;
  const CXXDestructorDecl* destructor = record->getDestructor();
  if (!destructor || (author_of(*destructor) == Author::system && !may_destroy_users_objects(type)))
    return;
  const Call call{site, where, destructor, objects};
  if (may_be_derived && destructor->isVirtual() && !record->isEffectivelyFinal())
    call_virtual(call);
  else
    invoke(call);
}

Places Interpreter::invoke(Call call) {
  const FunctionDecl& callee = *call.callee;
  if (const auto* method = dyn_cast<CXXMethodDecl>(&callee); method && method->isTrivial()) {
    if (!isa<CXXConstructorDecl, CXXDestructorDecl>(method)) write(call.self, call.where);
    if (!call.arguments.empty())
      memory_.copy(call.self, call.arguments[0].places, method->getFunctionObjectParameterType());
    return call.self;
  }

  const bool is_vouched = is_vouched_for(callee);
  // Outside templates, a vouch silences the calls of what it is handed, so they are made here.
  if (is_vouched && !(callee.hasBody() && is_instantiated(callee)))
    call_handed_callables(call, only(memory_.granted()));
  if (!is_vouched && (author_of(callee) == Author::system || !callee.hasBody()))
    if (std::optional<Places> result = invoke_library(call)) return *result;

  Places result;
  if (callee.hasBody())
    result = enter(std::move(call));
  else if (!is_vouched && !callee.isNoReturn())
    result = call_undefined(call);
  return is_vouched ? grant(result, callee.getReturnType()) : result;
}

/// Empty if the callee is to be followed like any other function.
std::optional<Places> Interpreter::invoke_library(const Call& call) {
  const FunctionDecl& callee = *call.callee;
  if (const std::optional<HazardKind> effect = forbidden_effect(callee)) {
    // The library prints only when it is about to abort, and sets errno before it reads it.
    // Its tables hash an address only to find it, and its pointers only compare a count with zero.
    const bool counts_owners = *effect == HazardKind::hidden_state && callee.isCXXInstanceMember();
    const bool is_excused = *effect == HazardKind::input_output ||
                            *effect == HazardKind::errno_use ||
                            *effect == HazardKind::address_as_number || counts_owners;
    if (author_at(call.where) != Author::system || !is_excused)
      report(*effect, &callee, call.where);
    return Places();
  }
  if (is_bookkeeping(callee)) return Places();
  if (std::optional<Places> result = invoke_wrapper(call)) return result;

  const auto* method = dyn_cast<CXXMethodDecl>(&callee);
  QualType first_operand;
  Places first_places = call.self;
  if (method && method->isImplicitObjectMemberFunction()) {
    first_operand = method->getFunctionObjectParameterType();
  } else if (!call.arguments.empty()) {
    first_operand = call.arguments[0].expression->getType();
    first_places = call.arguments[0].places;
  }

  if (!first_operand.isNull() && is_described_by_signature(callee)) {
    if (is_stream(first_operand) && !only_reads(callee)) {
      const auto* stream = llvm::find_if(first_places, is_shared);
      if (stream == first_places.end()) return invoke_by_signature(call);
      report(HazardKind::input_output, (*stream)->name, call.where);
      return Places();
    }
  }
  if (callee.hasBody() || !is_described_by_signature(callee)) return std::nullopt;
  if (is_declared_pure_by_user(callee))
    defer({.kind = UnseenCall::Kind::direct, .name = &callee, .is_trusted = true}, call);
  return invoke_by_signature(call);
}

/// It writes whatever it is given that is not const, and a pointer or reference that it returns
/// leads into its first such operand.
Places Interpreter::invoke_by_signature(const Call& call) {
  const FunctionDecl& callee = *call.callee;
  const bool may_write = !only_reads(callee);
  llvm::SmallVector<Places, 2> reached;
  if (const auto* method = dyn_cast<CXXMethodDecl>(&callee); method && method->isInstance()) {
    reached.push_back(call.self);
    if (may_write && !method->isConst()) write(call.self, call.where);
  }
  for (const auto& [index, argument] : llvm::enumerate(call.arguments)) {
    const QualType type = reached_type(*argument.expression);
    if (type.isNull() || type->isFunctionType()) continue;
    reached.push_back(argument.expression->isGLValue() ? argument.places
                                                       : memory_.pointees(argument.places));
    const bool is_declared = index < callee.getNumParams() || writes_variadic_arguments(callee);
    if (may_write && is_declared && !type.isConstQualified()) write(reached.back(), call.where);
  }

  // As qsort does, it calls what it is handed on what else it is handed.
  Places operands;
  for (const Places& places : reached) operands.set_union(places);
  if (callee.isExternC()) call_handed_callables(call, memory_.address_of(operands));

  if (copies_bytes(callee) && reached.size() >= 2) {
    const auto element = [&](int index) {
      const Expr* pointer = call.arguments[index].expression->IgnoreParenImpCasts();
      return QualType(pointer->getType()->getPointeeOrArrayElementType(), 0);
    };
    if (author_at(call.where) == Author::user && reveals_address(element(1), element(0)))
      report(HazardKind::address_as_number, nullptr, call.where);
    memory_.copy(reached[0], reached[1], element(1));
  }
  if (allocates(callee)) return memory_.address_of(made_by(*frame_, call.site));
  if (reached.empty()) return {};
  if (callee.getReturnType()->isReferenceType()) return reached[0];
  return callee.getReturnType()->isPointerType() ? memory_.address_of(reached[0]) : Places();
}

Places Interpreter::enter(Call call) {
  if (stack_.size() >= max_call_depth || frames_.size() >= max_frames) {
    report(HazardKind::too_large, nullptr, call.where);
    return {};
  }
  call.callee = call.callee->getDefinition();
  const auto* method = dyn_cast<CXXMethodDecl>(call.callee);
  const bool is_vouched =
      is_vouched_for(*call.callee) || (method && vouched_closures_.contains(method->getParent()));
  const Frame* voucher = frame_->voucher;
  if (voucher && !is_vouched && is_users_callable(call)) {
    grant_operands(call);
    voucher = nullptr;
  }

  Frame& callee = frame_for(call, voucher);
  if (is_vouched && !voucher) callee.voucher = &callee;
  memory_.merge(callee.self, call.self);
  for (const auto& [parameter, argument] : llvm::zip(call.callee->parameters(), call.arguments)) {
    bind(callee, *parameter, argument.places);
    callee.arguments.set_union(argument.places);
  }
  if (callee.last_pass != pass_) {
    callee.last_pass = pass_;
    const llvm::SaveAndRestore current(frame_, &callee);
    stack_.push_back(&callee);
    run_function(*call.callee);
    stack_.pop_back();
  }

  if (&callee == frame_) return callee.result;
  const Author caller = author_at(call.where);
  for (Hazard hazard : callee.hazards) {
    if (author_at(hazard.where) < caller) {
      hazard.where = call.where;
      if (hazard.kind == HazardKind::outside_kernels) hazard.subject = call.callee;
    } else if (caller == Author::user && call.where != hazard.where) {
      hazard.callers.push_back(call.where);
    }
    record(std::move(hazard));
  }
  return callee.result;
}

/// Calls with the same operands share a frame, and so do all levels of a recursion. A call keeps
/// its frame in later passes, which bounds their number.
Interpreter::Frame& Interpreter::frame_for(const Call& call, const Frame* voucher) {
  Frame*& kept = frame_->callees[{call.site, call.callee}];
  if (kept) return *kept;
  for (Frame* active : stack_)
    if (active->function == call.callee && (active->voucher || !voucher)) return *(kept = active);

  std::vector<const void*> operands{call.callee, voucher};
  llvm::append_range(operands, call.self);
  for (const Argument& argument : call.arguments) {
    operands.push_back(nullptr);
    llvm::append_range(operands, argument.places);
  }
  Frame*& alike = frames_by_operands_[operands];
  if (!alike) {
    alike = &frames_.emplace_back();
    alike->function = call.callee;
    alike->voucher = voucher;
  }
  return *(kept = alike);
}

void Interpreter::run_function(const FunctionDecl& function) {
  const Places self = frame_->self;
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function))
    for (const CXXCtorInitializer* part : constructor->inits()) {
      const Places value = evaluate(part->getInit());
      Places objects = self;
      if (const IndirectFieldDecl* nested = part->getIndirectMember())
        for (const NamedDecl* outer : nested->chain().drop_back())
          objects = memory_.member(objects, *cast<FieldDecl>(outer));
      if (const FieldDecl* field = part->getAnyMember())
        memory_.initialise_member(objects, *field, value);
      else
        memory_.copy(self, value, part->getInit()->getType());
    }

  execute(function.getBody());

  if (const auto* destructor = dyn_cast<CXXDestructorDecl>(&function)) {
    const SourceLocation where = destructor->getLocation();
    for (const FieldDecl* field : destructor->getParent()->fields())
      destroy(memory_.member(self, *field), field->getType(), field, where);
    for (const CXXBaseSpecifier& base : destructor->getParent()->bases())
      destroy(self, base.getType(), &base, where);
  }
}

/// Whether a call from vouched code reaches code that the voucher's author cannot have known.
bool Interpreter::is_users_callable(const Call& call) const {
  const FunctionDecl& callee = *call.callee;
  if (author_of(callee) != Author::user || callee.isDefaulted()) return false;
  const auto* method = dyn_cast<CXXMethodDecl>(&callee);
  if (call.is_through_pointer || (method && method->getParent()->isLambda())) return true;

  const FunctionDecl* voucher = frame_->voucher->function;
  if (author_of(*voucher) != Author::user) return true;
  if (!method || method->getParent() == voucher->getParent()) return false;
  return callee.getOverloadedOperator() == OO_Call ||
         is_instantiated_with(voucher, *method->getParent());
}

/// What vouched code hands to a callable may be written, unless it only passes it on.
void Interpreter::grant_operands(Call& call) {
  const Places& passed_on = frame_->voucher->arguments;
  for (Argument& argument : call.arguments)
    if (llvm::none_of(argument.places, [&](Object* place) { return passed_on.contains(place); }))
      argument.places = grant(argument.places, argument.expression->getType());
  // In `cell += x`, the object is such an argument too. In `kernel(x)` it is the user's state.
  if (call.callee && call.callee->isOverloadedOperator() &&
      call.callee->getOverloadedOperator() != OO_Call)
    call.self = only(memory_.granted());
}

Places Interpreter::grant(const Places& places, QualType type) {
  const QualType value = type.getNonReferenceType();
  const CXXRecordDecl* record = value->getAsCXXRecordDecl();
  const bool is_callable =
      (record && record->isLambda()) || value->isFunctionPointerType() || value->isFunctionType();
  return is_callable ? places : only(memory_.granted());
}

} // namespace hpcweave::safety
