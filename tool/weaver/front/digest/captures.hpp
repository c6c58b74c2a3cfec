/// What a closure holds, once the weaver has pinned that.
///
/// Compilers lay out implicit captures in the order in which they meet them, and differ in that. In
/// a template, g++ also captures what only a discarded branch names, and packs last. It captures
/// constants too, in lambdas that are nested or generic. So a lambda is made to start by naming all
/// that either would capture. One that units which are not woven may share names just what the real
/// compiler would capture there, in that compiler's order.
#pragma once

#include "weaver/front/source.hpp"

namespace hpcweave::weaver::digest {

/// The variables that a lambda captures implicitly, in any instantiation. Null stands for `this`.
using Pins = std::vector<const clang::ValueDecl*>;

/// Whether a lambda could read it without a capture.
bool is_constant(const clang::ValueDecl& declaration);

/// `closures` are the instantiations of one lambda. Empty if something cannot be pinned.
std::optional<Pins> pins_of(llvm::ArrayRef<const clang::CXXRecordDecl*> closures);

/// Statements that name them.
std::string pinning_code(const Pins& pins);

struct Capture {
  /// Null for `this`.
  const clang::ValueDecl* variable;
  /// That of the closure's member. A pointer to `this` is a reference.
  clang::QualType type;
};

/// The closure's members in order. Empty if they are not known.
std::optional<std::vector<Capture>> captures_of(const clang::CXXRecordDecl& closure,
                                                const std::optional<Pins>& pins);

} // namespace hpcweave::weaver::digest
