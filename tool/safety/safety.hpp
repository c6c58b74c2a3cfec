/// The parallel-safety check: what would go wrong if a loop's iterations ran concurrently, in
/// threads or in separate processes. docs/safety-check.md states the rules.
#pragma once

#include <clang/Basic/SourceLocation.h>

#include <string>
#include <vector>

namespace clang {
class ASTContext;
class CXXForRangeStmt;
} // namespace clang

namespace hpcweave::safety {

struct Remark {
  clang::SourceLocation where;
  std::string text;
};

struct Complaint {
  /// Otherwise it is a warning: the check could not see whether the code is safe.
  bool is_error;
  Remark remark;
  std::vector<Remark> notes;
};

/// `loop` must not be dependent; each instantiation of a template is checked by itself.
std::vector<Complaint> check_concurrent_loop(const clang::CXXForRangeStmt& loop);

/// Checks each function marked HPCWEAVE_RUNS_IN_KERNELS as if it were such a loop's body.
std::vector<Complaint> check_marked_functions(const clang::ASTContext& unit);

} // namespace hpcweave::safety
