/// What it takes to copy or move a value, and whether a program could tell.
#pragma once

#include "weaver/front/clang.hpp"

namespace hpcweave::weaver {

/// Whether `holds` is true of `type`, or of one of its elements, members or bases.
bool has_part(const clang::ASTContext& ast, clang::QualType type,
              llvm::function_ref<bool(clang::QualType)> holds);

/// Whether copying compiles, as far as the types of its parts tell.
bool is_copyable(clang::QualType type);

enum class Mobility { moves, copies_instead, none };
Mobility mobility_of(clang::QualType type);

/// Whether a value can go through a function without the program being able to tell.
bool passes_unnoticed(const clang::ASTContext& ast, clang::QualType type);

/// Whether it can be moved and destroyed by the code of the compiler and of libraries alone.
bool moves_unnoticed(const clang::ASTContext& ast, clang::QualType type);

} // namespace hpcweave::weaver
