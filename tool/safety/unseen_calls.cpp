#include "interpreter.hpp"

#include "knowledge.hpp"
#include "survey.hpp"

#include <clang/AST/ASTContext.h>
#include <llvm/Support/SaveAndRestore.h>

namespace hpcweave::safety {

using namespace clang;

/// `pointers` are of `type`: pointers to functions or methods, or std::function.
Places Interpreter::call_through(const Places& pointers, QualType type, Call call) {
  Places results;
  call.is_through_pointer = true;
  const bool is_wrapper = is_type_erased_callable(type);
  if (is_wrapper) call.self.clear();
  for (Object* target : memory_.pointees(pointers)) {
    if (!target->function) {
      results.set_union(call_unknown(*target, type, call));
      continue;
    }
    Call known = call;
    known.callee = &behind_pointer(*target->function);
    if (is_wrapper) known.self = only(target);
    const auto* method = dyn_cast<CXXMethodDecl>(known.callee);
    results.set_union(method && method->isVirtual() ? call_virtual(known) : invoke(known));
  }
  return results;
}

Places Interpreter::call_unknown(Object& target, QualType type, Call call) {
  Places results;
  const std::vector<const FunctionDecl*> table = functions_in_constant(target.name);
  for (const FunctionDecl* function : table) {
    call.callee = &behind_pointer(*function);
    if (context_.hasSameFunctionTypeIgnoringExceptionSpec(function->getType(),
                                                          type->getPointeeType()))
      results.set_union(invoke(call));
  }
  if (!table.empty()) return results;

  call.callee = nullptr;
  const UnseenCall unseen{UnseenCall::Kind::indirect, target.name, type, only(&target)};
  const bool is_in_template = is_instantiated(*frame_->function);
  if (frame_->voucher && !is_in_template) return {};
  if (author_at(call.where) == Author::system && !is_in_template && !is_inside_standard_library()) {
    report(HazardKind::library_pointer, target.name, call.where);
    return {};
  }

  // What a DSL's template calls is one of the callables that the user handed to a template.
  ArrayRef<const Expr*> candidates;
  const bool is_dsls = frame_->voucher || author_at(call.where) == Author::hpcweave;
  if (is_dsls && is_in_template && target.owner != Owner::unknown) {
    const auto [handed, is_new] = handed_over_.try_emplace(type.getCanonicalType().getTypePtr());
    if (is_new) handed->second = callables_handed_to_templates(context_, type);
    candidates = handed->second;
  }
  if (candidates.empty()) return defer(unseen, call);

  for (const Expr* candidate : candidates) {
    Call handed = call;
    handed.site = candidate;
    handed.callee = is_type_erased_callable(type) ? nullptr : named_function(*candidate);
    if (!handed.callee || !handed.callee->hasBody()) handed.where = candidate->getBeginLoc();
    if (handed.callee) {
      results.set_union(invoke(handed));
    } else {
      const auto* variable = dyn_cast<DeclRefExpr>(candidate->IgnoreUnlessSpelledInSource());
      const NamedDecl* name = variable ? variable->getDecl() : nullptr;
      results.set_union(defer({unseen.kind, name, type, only(memory_.shared(name))}, handed));
    }
  }
  return results;
}

Places Interpreter::call_virtual(const Call& call) {
  const FunctionDecl& method = *call.callee;
  if (is_vouched_for(method)) return invoke(call);
  if (is_in_standard_library(method)) {
    if (author_at(call.where) == Author::user)
      defer({.kind = UnseenCall::Kind::virtual_method, .name = &method, .is_trusted = true}, call);
    return invoke(call);
  }
  if (author_of(method) == Author::user)
    return defer({UnseenCall::Kind::virtual_method, &method}, call);
  const bool is_ours = author_of(method) == Author::hpcweave;
  report(is_ours ? HazardKind::outside_kernels : HazardKind::library_pointer, &method, call.where);
  return {};
}

Places Interpreter::call_undefined(const Call& call) {
  const FunctionDecl& callee = *call.callee;
  const Author author = author_of(callee);
  if (author == Author::system && is_inside_standard_library()) return invoke_by_signature(call);
  if (author != Author::hpcweave) return defer({UnseenCall::Kind::direct, &callee}, call);
  if (!is_making_exception_) report(HazardKind::outside_kernels, &callee, call.where);
  return {};
}

/// Empty unless the callee is a member of std::function that sets or calls its callable.
std::optional<Places> Interpreter::invoke_wrapper(const Call& call) {
  const auto* method = dyn_cast<CXXMethodDecl>(call.callee);
  if (!method || !method->isImplicitObjectMemberFunction()) return std::nullopt;
  const QualType wrapper = method->getFunctionObjectParameterType();
  if (!is_type_erased_callable(wrapper)) return std::nullopt;
  if (method->getOverloadedOperator() == OO_Call) return call_through(call.self, wrapper, call);
  if (method->isConst()) return std::nullopt;

  if (!isa<CXXConstructorDecl, CXXDestructorDecl>(method)) write(call.self, call.where);
  if (call.arguments.empty()) return call.self;
  const auto& [expression, given] = call.arguments[0];
  const QualType type = expression->getType();
  if (type->isFunctionType()) {
    memory_.point(call.self, given);
  } else if (type->isFunctionPointerType() || is_type_erased_callable(type)) {
    memory_.point(call.self, memory_.pointees(given));
    if (method->getNameAsString() == "swap") {
      write(given, call.where);
      memory_.point(given, memory_.pointees(call.self));
    }
  } else if (!type->isNullPtrType()) {
    const std::vector<const FunctionDecl*> operators = used_call_operators(type);
    if (operators.empty()) memory_.point(call.self, only(memory_.shared(nullptr)));
    for (const FunctionDecl* function : operators) {
      const Places held = made_by(*frame_, function);
      held[0]->function = function;
      memory_.copy(held, given, type);
      memory_.point(call.self, held);
    }
  }
  return call.self;
}

/// Calls each function pointer and std::function among the arguments, with `operands` for each of
/// its own.
void Interpreter::call_handed_callables(const Call& call, const Places& operands) {
  if (frame_->voucher) return;
  for (const auto& [expression, places] : call.arguments) {
    const QualType type = expression->getType();
    const bool is_wrapper = is_type_erased_callable(type);
    if (!is_wrapper && !type->isFunctionPointerType() && !type->isFunctionType()) continue;
    const QualType pointer = type->isFunctionType() ? context_.getPointerType(type) : type;
    const auto* signature = (is_wrapper ? signature_of_wrapper(type) : pointer->getPointeeType())
                                ->getAs<FunctionProtoType>();
    if (!signature) continue;

    Call inner{expression, expression->getBeginLoc()};
    for (const QualType parameter : signature->param_types())
      inner.arguments.push_back({stand_in_for(parameter, inner.where), operands});
    call_through(type->isFunctionType() ? memory_.address_of(places) : places, pointer, inner);
  }
}

/// Leaves the call to the link-time check, unless a vouch covers it.
Places Interpreter::defer(UnseenCall unseen, Call call) {
  if (frame_->voucher) {
    if (is_covered_by_statement() || (call.callee && !is_users_callable(call))) return {};
    grant_operands(call);
  }
  const void* callee = call.callee ? static_cast<const void*>(call.callee) : unseen.targets[0];
  UnseenCall*& kept = frame_->unseen_calls[{call.site, callee}];
  if (!kept) {
    kept = &unseen_calls_.emplace_back(std::move(unseen));
    kept->result = memory_.make_unknown();
    kept->arguments.resize(call.arguments.size());
  }
  memory_.merge(kept->self, call.self);
  memory_.expose(call.self);
  for (const auto& [places, argument] : llvm::zip(kept->arguments, call.arguments)) {
    memory_.merge(places, argument.places);
    memory_.expose(argument.places);
  }
  const bool is_at_users = author_at(call.where) == Author::user;
  record({HazardKind::unseen_call,
          kept->name,
          is_at_users ? call.where : nearest_to_user(call.where),
          {},
          nullptr,
          kept});
  return only(kept->result);
}

/// Whether the vouch in force is on a statement of the user's, who knew what it calls.
bool Interpreter::is_covered_by_statement() const {
  const FunctionDecl& function = *frame_->voucher->function;
  return author_of(function) == Author::user && !is_vouched_for(function);
}

} // namespace hpcweave::safety
