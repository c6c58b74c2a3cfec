/// What the user's vouched code may change. Kernels then change it, so each process has its own
/// values there, and no digest takes them in.
#pragma once

#include "weaver/front/digest/reads.hpp"
#include "weaver/front/walk.hpp"

namespace hpcweave::weaver::digest {

/// Fields and variables, and the functions that it calls, as their canonical declarations.
using Changed = llvm::DenseSet<const clang::ValueDecl*>;

Changed find_changed_under_vouch(const Program& program);

/// The Keys that then do not count. For a callee, those of what units that are not woven read for
/// it, and of the state that a third party keeps for it.
std::vector<Key> keys_left_out(const clang::ValueDecl& changed, CallGraph& calls);

} // namespace hpcweave::weaver::digest
