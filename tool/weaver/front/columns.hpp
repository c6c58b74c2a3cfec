/// What tells the instances of a call apart, besides the arguments of the template around it.
#pragma once

#include "weaver/front/syntax.hpp"

namespace hpcweave::weaver {

/// Columns for the elements of packs, which tell apart the calls that one expansion makes.
void add_pack_columns(const Source& source, const Occurrence& occurrence, Span call,
                      std::vector<Column>& columns);

/// Where instances look alike, as those for two lambdas do, adds columns of last resort: the types
/// of the call, of its operands and of the class that it names.
void add_expression_columns(const Source& source, Occurrences occurrences,
                            llvm::MutableArrayRef<Instance> instances);

/// Whether an `if constexpr` has left the text at `location` out of this instantiation.
bool is_discarded(const clang::Decl& instantiation, clang::SourceLocation location);

} // namespace hpcweave::weaver
