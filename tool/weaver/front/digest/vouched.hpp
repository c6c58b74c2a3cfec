/// What the user's vouched code may change. Kernels then change it, so each process has its own
/// values there, and no digest takes them in.
#pragma once

#include "weaver/front/digest/keys.hpp"
#include "weaver/front/walk.hpp"

namespace hpcweave::weaver::digest {

/// Fields and variables, as their canonical declarations.
using Changed = llvm::DenseSet<const clang::ValueDecl*>;

Changed find_changed_under_vouch(const Program& program);

} // namespace hpcweave::weaver::digest
