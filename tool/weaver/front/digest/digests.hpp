/// Gathers all that `tjp->digest()` needs of a unit.
#pragma once

#include "weaver/front/walk.hpp"
#include "weaver/plan/digests.hpp"

namespace hpcweave::weaver {

/// `points` are the occurrences whose advice asks for a digest. A unit that has none may still
/// define functions, variables and classes that the code of another reads.
Digests find_digests(const Source& source, const Program& program,
                     llvm::ArrayRef<const clang::Decl*> instantiations,
                     llvm::ArrayRef<const Occurrence*> points);

} // namespace hpcweave::weaver
