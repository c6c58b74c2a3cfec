/// Whether a copy of a callable does the same whenever it is called. docs/aspect-language.md states
/// the rules, under `self_contained`.
#pragma once

#include <clang/AST/Type.h>

namespace hpcweave::safety {

struct Dependence {
  clang::SourceLocation place; ///< invalid for a plain function
  std::string what;            ///< as in "reads 'dt', which can change"
};

/// What a callable may hold. With `references`, the question is about a copy of it that refers to
/// copies of the variables that it, or a lambda among those, has captured.
enum class Captures { values, references };

/// Nothing for an argument that cannot be called. One that can must hold no pointer or reference,
/// and nothing that it runs may read a variable outside it, throw, or be out of sight.
std::optional<Dependence> why_not_self_contained(clang::QualType argument, Captures captures);

/// Those of its bases too, and the instantiations of those that are generic.
void add_call_operators(const clang::CXXRecordDecl& record,
                        std::vector<const clang::FunctionDecl*>& found);

} // namespace hpcweave::safety
