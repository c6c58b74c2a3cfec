/// Searches of the whole unit, for what cannot be learnt by following one loop's calls.
#pragma once

#include <clang/AST/Type.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <vector>

namespace clang {
class Expr;
class FunctionDecl;
} // namespace clang

namespace hpcweave::safety {

/// Calls `visit` for each definition outside system headers, with lambdas and instantiations.
void for_each_function(const clang::ASTContext& unit,
                       llvm::function_ref<void(const clang::FunctionDecl&)> visit);

/// The arguments through which a user hands a callable of `type` to a template. A kernel that is a
/// lambda is known by its type; one that is a function pointer must be one of these.
std::vector<const clang::Expr*> callables_handed_to_templates(const clang::ASTContext& unit,
                                                              clang::QualType type);

/// The function that `value` plainly is: `f`, `&f`, or a constant that is one of those.
const clang::FunctionDecl* named_function(const clang::Expr& value);

bool is_instantiated(const clang::FunctionDecl& function);

} // namespace hpcweave::safety
