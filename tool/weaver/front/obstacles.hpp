/// Join points that would stop working if they were woven, and so are left alone with a warning.
#pragma once

#include "weaver/front/clang.hpp"

namespace hpcweave::weaver {

/// It is thrown and caught like Unweavable. The reason follows "this call", "this execution" or
/// the like.
struct LeftAlone {
  std::string reason;
};

/// Throws LeftAlone if no other function can call `callee` in its caller's stead.
void check_can_be_called_elsewhere(const clang::FunctionDecl& callee);

/// Throws LeftAlone if `function` takes or returns a vector that needs instructions which the rest
/// of the unit lacks. The functions around it would pass that in other registers.
void check_vectors_fit(const clang::FunctionDecl& function);

/// The operators in the headers of a nest of loops, which OpenMP needs to see as they are written.
std::vector<const clang::Stmt*> loop_controls(const clang::Stmt* nest, unsigned depth);

} // namespace hpcweave::weaver
