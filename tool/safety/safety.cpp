#include "safety.hpp"

#include "complaints.hpp"
#include "knowledge.hpp"
#include "summariser.hpp"
#include "survey.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ParentMap.h>
#include <clang/Basic/SourceManager.h>

namespace hpcweave::safety {
namespace {

using namespace clang;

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

/// `faults` are those that were found without the interpreter.
std::vector<Complaint> check(Interpreter&& kernel, ArrayRef<Hazard> faults, const ASTContext& unit,
                             Summariser& summariser) {
  std::vector<Hazard> hazards = kernel.find_hazards();
  llvm::append_range(hazards, faults);
  std::vector<Complaint> complaints;
  for (const Hazard& fault : faults_among(hazards))
    complaints.push_back(complain(fault, unit.getSourceManager()));
  if (complaints.empty() && !hazards.empty()) summariser.add_kernel(kernel, hazards);
  return complaints;
}

} // namespace

UnitCheck::UnitCheck(ASTContext& unit)
    : unit_(unit), summariser_(std::make_unique<Summariser>(unit)) {}

UnitCheck::~UnitCheck() = default;

std::vector<Complaint> UnitCheck::check_concurrent_loop(const CXXForRangeStmt& loop) {
  const VarDecl& handle = *loop.getLoopVariable();
  const DeclContext* scope = handle.getDeclContext();
  while (!isa<FunctionDecl>(scope)) scope = scope->getParent(); // out of OpenMP regions
  const auto& function = *cast<FunctionDecl>(scope);
  std::vector<const ValueDecl*> own{&handle};
  if (const auto* decomposed = dyn_cast<DecompositionDecl>(&handle))
    llvm::append_range(own, decomposed->bindings());

  std::vector<Hazard> exits;
  find_early_exits(loop.getBody(), loop, /*break_leaves_loop=*/true, exits);
  return check(Interpreter(*loop.getBody(), function, own, is_under_vouch(loop, function)), exits,
               unit_, *summariser_);
}

std::vector<Complaint> UnitCheck::check_marked_functions() {
  std::vector<Complaint> complaints;
  for_each_function(unit_, [&](const FunctionDecl& function) {
    if (!is_marked_to_run_in_kernels(function)) return;
    const std::vector<const ValueDecl*> own(function.param_begin(), function.param_end());
    llvm::append_range(
        complaints, check(Interpreter(*function.getBody(), function, own, is_vouched_for(function)),
                          {}, unit_, *summariser_));
  });
  return complaints;
}

std::string UnitCheck::summary_text() { return embedding_text(summariser_->finish()); }

} // namespace hpcweave::safety
