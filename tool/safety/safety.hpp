/// The parallel-safety check: what would go wrong if a loop's iterations ran concurrently, in
/// threads or in separate processes. docs/safety-check.md states the rules.
///
/// This is the half that sees one unit. What depends on other units goes into a Summary, for the
/// other half in program.hpp.
#pragma once

#include "summary.hpp"

#include <memory>

namespace clang {
class ASTContext;
class CXXForRangeStmt;
} // namespace clang

namespace hpcweave::safety {

class Summariser;

class UnitCheck {
public:
  explicit UnitCheck(clang::ASTContext& unit);
  ~UnitCheck();

  /// `loop` must not be dependent; each instantiation of a template is checked by itself.
  std::vector<Complaint> check_concurrent_loop(const clang::CXXForRangeStmt& loop);

  /// Checks each function marked HPCWEAVE_RUNS_IN_KERNELS as if it were such a loop's body.
  std::vector<Complaint> check_marked_functions();

  /// What must be compiled with the unit, once all its kernels have been checked.
  std::string summary_text();

private:
  clang::ASTContext& unit_;
  std::unique_ptr<Summariser> summariser_;
};

} // namespace hpcweave::safety
