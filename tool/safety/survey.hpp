/// Searches of the whole unit, for what cannot be learnt by following one loop's calls.
#pragma once

#include <clang/AST/Type.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <vector>

namespace clang {
class CXXMethodDecl;
class Expr;
class FunctionDecl;
class NamedDecl;
} // namespace clang

namespace hpcweave::safety {

/// Calls `visit` for each declaration outside system headers and outside templates, and for those
/// in instantiations.
void for_each_declaration(const clang::ASTContext& unit,
                          llvm::function_ref<void(const clang::Decl&)> visit);

/// Calls `visit` for each definition outside system headers, with lambdas and instantiations.
void for_each_function(const clang::ASTContext& unit,
                       llvm::function_ref<void(const clang::FunctionDecl&)> visit);

/// Calls `visit` for each type of callable that the unit puts into a type of std::function.
void for_each_wrapped_callable(
    const clang::ASTContext& unit,
    llvm::function_ref<void(clang::QualType wrapper, clang::QualType callable,
                            clang::SourceLocation)>
        visit);

/// The arguments through which a user hands a callable of `type` to a template. A kernel that is a
/// lambda is known by its type; one that is a function pointer must be one of these.
std::vector<const clang::Expr*> callables_handed_to_templates(const clang::ASTContext& unit,
                                                              clang::QualType type);

/// The types of function pointer and std::function that a value of `type` may hold, lead to, take
/// or give.
std::vector<clang::QualType> callables_carried_by(clang::QualType type);

/// The function that `value` plainly is: `f`, `&f`, or a constant that is one of those.
const clang::FunctionDecl* named_function(const clang::Expr& value);

/// What a call through a pointer to `function` runs: for a lambda's stand-in, the lambda.
const clang::FunctionDecl& behind_pointer(const clang::FunctionDecl& function);

/// The functions in a constant table. Empty unless `table` is one, and points to nothing else.
std::vector<const clang::FunctionDecl*> functions_in_constant(const clang::NamedDecl* table);

/// The call operators of a class, and of its bases, that the unit may call.
std::vector<const clang::FunctionDecl*> used_call_operators(clang::QualType callable);

/// Each virtual method of `record` and its bases, with the method that a call of it runs.
std::vector<std::pair<const clang::CXXMethodDecl*, const clang::CXXMethodDecl*>>
final_overriders(const clang::CXXRecordDecl& record);

/// Whether each unit that needs `function` makes its own definition.
bool is_defined_on_use(const clang::FunctionDecl& function);

bool is_instantiated(const clang::FunctionDecl& function);

} // namespace hpcweave::safety
