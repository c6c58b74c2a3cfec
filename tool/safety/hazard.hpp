/// What the check finds, before it is put into words.
#pragma once

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/SmallVector.h>

namespace clang {
class NamedDecl;
} // namespace clang

namespace hpcweave::safety {

/// Who wrote a piece of code. A hazard is reported at the nearest line of the highest author.
enum class Author { system, hpcweave, user };

enum class HazardKind {
  write,
  write_through_pointer,
  first_block_wins,
  hidden_state,
  input_output,
  random_numbers,
  clock,
  early_exit,
  // The rest are doubts, not faults.
  undefined_call,
  outside_kernels,
  virtual_call,
  indirect_call,
  too_large,
};

struct Hazard {
  HazardKind kind;
  /// The variable that is written or the function that is called, where there is one.
  const clang::NamedDecl* subject;
  clang::SourceLocation where;
  /// The calls that lead from the loop's body to `where`, innermost first.
  llvm::SmallVector<clang::SourceLocation, 2> callers = {};

  bool is_doubt() const { return kind >= HazardKind::undefined_call; }
};

} // namespace hpcweave::safety
