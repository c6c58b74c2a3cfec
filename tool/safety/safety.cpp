#include "safety.hpp"

#include "interpreter.hpp"
#include "knowledge.hpp"
#include "survey.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ParentMap.h>
#include <clang/Basic/SourceManager.h>

namespace hpcweave::safety {
namespace {

using namespace clang;

constexpr std::size_t max_callers_shown = 8;
constexpr const char* in_a_kernel = " inside a kernel, where blocks run concurrently";
constexpr const char* write_remedy =
    "make it a local of the kernel, a field, or a reduction such as hpcweave::Sum<double>";
constexpr const char* vouch_remedy = "mark the statement HPCWEAVE_PARALLEL_SAFE";

bool is_under_vouch(const CXXForRangeStmt& loop, const FunctionDecl& function) {
  const ParentMap parents(function.getBody());
  for (const Stmt* outer = &loop; outer; outer = parents.getParent(outer))
    if (const auto* attributed = dyn_cast<AttributedStmt>(outer))
      if (is_vouched_for(*attributed)) return true;
  return is_vouched_for(function);
}

/// No vouch covers these: there is no way to stop the other blocks at that point.
void find_early_exits(const Stmt* statement, const CXXForRangeStmt& loop, bool break_leaves_loop,
                      std::vector<Hazard>& hazards) {
  if (!statement || isa<LambdaExpr>(statement)) return;
  bool leaves = isa<ReturnStmt, CoreturnStmt, CoroutineSuspendExpr, IndirectGotoStmt>(statement) ||
                (break_leaves_loop && isa<BreakStmt>(statement));
  if (const auto* jump = dyn_cast<GotoStmt>(statement)) {
    const SourceManager& sources = jump->getLabel()->getASTContext().getSourceManager();
    leaves = !sources.isPointWithin(jump->getLabel()->getLocation(), loop.getBody()->getBeginLoc(),
                                    loop.getBody()->getEndLoc());
  }
  if (leaves) hazards.push_back({HazardKind::early_exit, nullptr, statement->getBeginLoc()});

  const bool catches_break =
      isa<ForStmt, CXXForRangeStmt, WhileStmt, DoStmt, SwitchStmt>(statement);
  for (const Stmt* child : statement->children())
    find_early_exits(child, loop, break_leaves_loop && !catches_break, hazards);
}

std::string quoted_name(const NamedDecl* subject, const char* otherwise) {
  if (!subject) return otherwise;
  const bool is_told_by_class = isa<CXXMethodDecl>(subject);
  return "'" +
         (is_told_by_class ? subject->getQualifiedNameAsString() : subject->getNameAsString()) +
         "'";
}

Complaint complain_of_write(const Hazard& hazard) {
  const std::string name = quoted_name(hazard.subject, "memory that all blocks share");
  const std::string target =
      hazard.kind == HazardKind::write_through_pointer ? "what " + name + " points to" : name;
  Complaint complaint{true, {hazard.where, target + " is written" + in_a_kernel}, {}};
  const auto* variable = dyn_cast_or_null<ValueDecl>(hazard.subject);
  if (!variable) {
    complaint.notes.push_back({hazard.where, write_remedy});
    return complaint;
  }
  const std::string atomic = is_atomic(variable->getType())
                                 ? "an atomic is no remedy, since each process has its own; "
                                 : "";
  complaint.notes.push_back({variable->getLocation(), "declared here; " + atomic + write_remedy});
  return complaint;
}

Complaint complain(const Hazard& hazard) {
  const std::string subject = quoted_name(hazard.subject, "this");
  const auto with_remedy = [&](const std::string& fault, const std::string& remedy) {
    return Complaint{!hazard.is_doubt(), {hazard.where, fault}, {{hazard.where, remedy}}};
  };
  const auto doubt = [&](const std::string& cause, const std::string& remedy) {
    return with_remedy("cannot check this call inside a kernel: " + cause,
                       remedy + ", or if it writes nothing shared, " + vouch_remedy);
  };

  switch (hazard.kind) {
  case HazardKind::write:
  case HazardKind::write_through_pointer: return complain_of_write(hazard);
  case HazardKind::first_block_wins:
    return with_remedy(subject + " is set by whichever block comes first" + in_a_kernel,
                       "remove 'static'");
  case HazardKind::hidden_state:
    return with_remedy(subject + " changes the C library's own state" + in_a_kernel,
                       "call it outside the kernel");
  case HazardKind::input_output:
    return with_remedy(subject + " does I/O" + in_a_kernel,
                       "keep the value in a field or a reduction, and print it after the kernel");
  case HazardKind::random_numbers:
    return with_remedy(subject + " draws random numbers" + in_a_kernel,
                       "seed a generator, such as hpcweave::Random, inside the kernel "
                       "from the position and the step");
  case HazardKind::clock:
    return with_remedy(subject + " reads a clock" + in_a_kernel, "read it outside the kernel");
  case HazardKind::early_exit:
    return with_remedy(subject + " leaves the loop early" + in_a_kernel,
                       "use 'continue' and test a reduction after the loop, or throw");
  case HazardKind::undefined_call: {
    Complaint complaint =
        doubt("the definition of " + subject + " is not visible", "define it in a header");
    // A function that is itself the kernel is called from the DSL's header.
    if (const NamedDecl* callee = hazard.subject;
        callee && author_of(*callee) == Author::user &&
        author_of(hazard.where, callee->getASTContext().getSourceManager()) != Author::user)
      complaint.remark.where = complaint.notes.front().where = callee->getLocation();
    return complaint;
  }
  case HazardKind::outside_kernels:
    return with_remedy(
        subject + " is not meant to be called inside a kernel",
        "call it before or after the kernel, or hand the kernel what it needs as an argument");
  case HazardKind::virtual_call: return doubt(subject + " is virtual", "declare it final");
  case HazardKind::indirect_call:
    return doubt("the function behind " + subject + " is not known",
                 "pass a lambda or a named function");
  case HazardKind::too_large:
    return doubt("the calls are too many or too deep", "simplify the kernel");
  }
  llvm_unreachable("unknown hazard");
}

/// What one of our functions does inside is no news to a user who should not have called it there.
bool explains(const Hazard& cause, const Hazard& effect) {
  return cause.kind == HazardKind::outside_kernels && effect.kind != cause.kind &&
         effect.where == cause.where;
}

std::vector<Complaint> complain(const std::vector<Hazard>& hazards) {
  std::vector<Complaint> complaints;
  for (const Hazard& hazard : hazards) {
    if (llvm::any_of(hazards, [&](const Hazard& other) { return explains(other, hazard); }))
      continue;
    Complaint& complaint = complaints.emplace_back(complain(hazard));
    for (const Hazard& other : hazards)
      complaint.is_error |= explains(hazard, other) && !other.is_doubt();
    for (const SourceLocation caller : ArrayRef(hazard.callers).take_front(max_callers_shown))
      complaint.notes.push_back({caller, "called from here"});
  }
  return complaints;
}

} // namespace

std::vector<Complaint> check_concurrent_loop(const CXXForRangeStmt& loop) {
  const VarDecl& handle = *loop.getLoopVariable();
  const DeclContext* scope = handle.getDeclContext();
  while (!isa<FunctionDecl>(scope)) scope = scope->getParent(); // out of OpenMP regions
  const auto& function = *cast<FunctionDecl>(scope);
  std::vector<const ValueDecl*> own{&handle};
  if (const auto* decomposed = dyn_cast<DecompositionDecl>(&handle))
    llvm::append_range(own, decomposed->bindings());

  std::vector<Hazard> hazards =
      Interpreter(*loop.getBody(), function, own, is_under_vouch(loop, function)).find_hazards();
  find_early_exits(loop.getBody(), loop, /*break_leaves_loop=*/true, hazards);
  return complain(hazards);
}

std::vector<Complaint> check_marked_functions(const ASTContext& unit) {
  std::vector<Hazard> hazards;
  for_each_function(unit, [&](const FunctionDecl& function) {
    if (!is_marked_to_run_in_kernels(function)) return;
    const std::vector<const ValueDecl*> own(function.param_begin(), function.param_end());
    llvm::append_range(
        hazards,
        Interpreter(*function.getBody(), function, own, is_vouched_for(function)).find_hazards());
  });
  return complain(hazards);
}

} // namespace hpcweave::safety
