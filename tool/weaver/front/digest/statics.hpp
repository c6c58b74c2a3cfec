/// Which variables with static storage keep their first value.
#pragma once

#include "weaver/front/walk.hpp"

namespace hpcweave::weaver::digest {

/// Whether it is a local static whose initialiser runs when its declaration is first reached.
bool is_set_on_first_use(const clang::VarDecl& variable);

/// The variables that the program does more with than to read them, or to pass them on as
/// constants, as their canonical declarations.
llvm::DenseSet<const clang::Decl*> find_changeable(const Program& program);

/// Whether it is a local static that is constant, or that its function only reads.
bool is_unchanged_local(const clang::VarDecl& variable);

/// Whether its type forbids any change to it.
bool is_declared_constant(const clang::VarDecl& variable);

} // namespace hpcweave::weaver::digest
