/// Makes C's arrays fit for digests: tells the library how far those reach that pointers are taken
/// into, and gives values to those that start without.
#pragma once

#include "weaver/front/digest/keys.hpp"
#include "weaver/front/walk.hpp"
#include "weaver/plan/digests.hpp"

#include <llvm/ADT/SetVector.h>

namespace hpcweave::weaver::digest {

/// The hottest code that may run a statement. What kernels run must stay as fast as it was.
enum class Caller {
  launcher,    ///< a function that holds a join point whose inputs are digested, or `main`
  serial_code, ///< other code between kernels
  other_unit,  ///< which may do so in a kernel
  kernel,
};
using CallerOf = llvm::function_ref<Caller(const clang::Decl& owner, const clang::Stmt& code)>;

/// The keys of the pointers and iterators that digests follow, and of those that code indexes.
struct Pointers {
  std::set<Key> followed, indexed;
};

struct Listed {
  /// Those that hold listed arrays.
  llvm::SetVector<const clang::VarDecl*> variables;
  /// The pointers that become `void*`.
  std::vector<clang::QualType> erased;
};

Listed list_arrays(const Source& source, const Program& program, const Pointers& pointers,
                   CallerOf caller_of, Digests& digests);

/// A digest takes in all of a variable, though the code may set and read only a part.
void initialise(const Source& source, const Program& program,
                llvm::function_ref<bool(const clang::VarDecl&)> is_digested, CallerOf caller_of,
                Digests& digests);

} // namespace hpcweave::weaver::digest
