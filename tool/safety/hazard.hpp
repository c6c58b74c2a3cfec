/// What the check finds, before it is put into words.
#pragma once

#include "memory.hpp"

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
  thread_local_read,
  errno_use,
  hidden_state,
  input_output,
  random_numbers,
  clock,
  task_identity,
  new_thread,
  address_as_number,
  early_exit,
  assembly,
  outside_kernels,
  library_pointer,
  too_large,
  // Only the whole program tells whether the rest are faults.
  unknown_write,
  unseen_call,
};

/// A call whose callee may lie in another unit.
struct UnseenCall {
  enum class Kind { direct, virtual_method, indirect };

  Kind kind;
  /// The function or, for an indirect call, the variable that leads to it, where there is one.
  const clang::NamedDecl* name = nullptr;
  /// For an indirect call, the type of the pointer or std::function, and what it points to.
  clang::QualType type = {};
  Places targets = {};

  /// The callee is checked if the program has its definition, and is otherwise taken to be safe.
  bool is_trusted = false;

  Places self = {};
  std::vector<Places> arguments = {};
  Object* result = nullptr;
};

struct Hazard {
  HazardKind kind;
  /// The variable that is written or the function that is called, where there is one.
  const clang::NamedDecl* subject;
  clang::SourceLocation where;
  /// The calls that lead from the loop's body to `where`, innermost first.
  llvm::SmallVector<clang::SourceLocation, 2> callers = {};

  const Object* written = nullptr;  ///< Of an `unknown_write`.
  const UnseenCall* call = nullptr; ///< Of an `unseen_call`.

  bool is_fault() const { return kind < HazardKind::unknown_write; }
};

} // namespace hpcweave::safety
