/// What the check takes as given about a declaration: who wrote it, whether someone vouches for
/// it, and what the functions of the C and C++ libraries do.
#pragma once

#include "hazard.hpp"

#include <clang/AST/Type.h>

#include <optional>

namespace clang {
class AttributedStmt;
class CastExpr;
class CXXMethodDecl;
class FunctionDecl;
class SourceManager;
class ValueDecl;
} // namespace clang

namespace hpcweave::safety {

Author author_of(clang::SourceLocation where, const clang::SourceManager& sources);
Author author_of(const clang::Decl& declaration);

/// Whether it carries HPCWEAVE_PARALLEL_SAFE, or is a lambda in a function that does.
bool is_vouched_for(const clang::Decl& declaration);
bool is_vouched_for(const clang::AttributedStmt& statement);

bool is_marked_to_run_in_kernels(const clang::FunctionDecl& function);
bool is_marked_self_contained(const clang::FunctionDecl& function);

bool is_in_standard_library(const clang::Decl& declaration);
/// Whether it is built in, or in a part of the C library that keeps no state of the program's.
bool is_in_c_library(const clang::Decl& declaration);

/// Whether it is a user's variable whose value may differ between threads.
bool differs_by_thread(const clang::ValueDecl& variable);

/// Why no kernel may call this library function, if none may.
std::optional<HazardKind> forbidden_effect(const clang::FunctionDecl& function);

/// Whether it touches nothing but its operands, so that its signature tells what it writes.
bool is_described_by_signature(const clang::FunctionDecl& function);

/// Whether it changes nothing, although its signature would let it.
bool only_reads(const clang::FunctionDecl& function);

bool is_declared_pure_by_user(const clang::FunctionDecl& function);

/// Whether it also writes through its variadic arguments.
bool writes_variadic_arguments(const clang::FunctionDecl& function);

bool allocates(const clang::FunctionDecl& function);
bool copies_bytes(const clang::FunctionDecl& function);

/// Whether its writes are the library's own thread-safe bookkeeping, such as reference counts.
bool is_bookkeeping(const clang::FunctionDecl& function);

/// Whether it opens a shared library at run time.
bool loads_code(const clang::FunctionDecl& function);

/// The method that ends the life of a shared_ptr's object, if `record` is a control block.
const clang::CXXMethodDecl* disposer_of(const clang::CXXRecordDecl& record);

bool any_type_among(llvm::ArrayRef<clang::TemplateArgument> arguments,
                    llvm::function_ref<bool(clang::QualType)> test);

/// Whether a library's destructor of `type` may run code of the user's, as that of a container runs
/// the destructors of its elements.
bool may_destroy_users_objects(clang::QualType type);

/// Whether it makes a value from the bits of another type.
bool is_reinterpretation(const clang::CastExpr& conversion);

/// Whether reading an object of type `from` as one of type `to` turns an address into a number.
bool reveals_address(clang::QualType from, clang::QualType to);
/// Whether it is an integer, or an array of them, that a union lays over a pointer.
bool overlays_address(const clang::FieldDecl& field);

bool is_stream(clang::QualType type);
bool is_atomic(clang::QualType type);

/// std::function and its kin, which hide what they call.
bool is_type_erased_callable(clang::QualType type);
clang::QualType signature_of_wrapper(clang::QualType type_erased_callable);

} // namespace hpcweave::safety
