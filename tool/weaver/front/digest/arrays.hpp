/// Makes C's arrays fit for digests: tells the library how far those reach that pointers are taken
/// into, and gives values to those that start without.
#pragma once

#include "weaver/front/digest/keys.hpp"
#include "weaver/front/walk.hpp"
#include "weaver/plan/digests.hpp"

namespace hpcweave::weaver::digest {

/// Whether a statement of this function may run inside a join point whose inputs are digested. Such
/// code must stay as fast as it was.
using IsInner = llvm::function_ref<bool(const clang::Decl& owner, const clang::Stmt& code)>;

using Variables = llvm::DenseSet<const clang::ValueDecl*>;

/// `indexed` has the keys of the pointers and iterators that matter. Gives the variables that hold
/// listed arrays.
Variables list_arrays(const Source& source, const Program& program, const std::set<Key>& indexed,
                      IsInner is_inner, Digests& digests);

/// A digest takes in all of a variable, though the code may set and read only a part.
void initialise(const Source& source, const Program& program,
                llvm::function_ref<bool(const clang::VarDecl&)> is_digested, IsInner is_inner,
                Digests& digests);

} // namespace hpcweave::weaver::digest
