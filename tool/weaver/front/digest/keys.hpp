/// The names under which units speak of the same things. None depends on a line number.
#pragma once

#include "weaver/front/clang.hpp"

#include <hpcweave/weaving/layouts.hpp>

namespace hpcweave::weaver::digest {

using weaving::Key;

Key key_of(llvm::StringRef text);
/// All instantiations of a template share it.
Key key_of(const clang::FieldDecl& field);
Key key_of(const clang::VarDecl& global);
Key key_of(const clang::FunctionDecl& function);

/// Stands for the method and all that override it.
Key virtual_key(const clang::CXXMethodDecl& method);
/// Stands for the functions of this type whose addresses are taken.
Key signature_key(clang::QualType function);
/// Code that uses it does arithmetic on pointers to `element`.
Key indexing_key(clang::QualType element);
/// Code that uses it does more with a pointer of this name than to follow or test it.
Key passing_key(const clang::NamedDecl& pointer);
/// What the initialiser of a local static reads.
Key initialiser_key(const clang::VarDecl& local_static);
/// For the units in which the class is incomplete.
Key definition_key(const clang::RecordDecl& record);
/// Code that uses it casts a `void*` to another pointer.
Key restoring_key();
/// Code that uses it goes through such a container in order, or steps such an iterator.
Key iteration_key(clang::QualType container);

/// Of a variable of the environment.
Key setting_key(llvm::StringRef name);

/// As C++.
std::string literal(Key key);

bool is_users(const clang::Decl& declaration);
/// Whether it is in the system headers of a library other than the C and C++ libraries.
bool is_third_partys(const clang::Decl& declaration);
bool is_getenv(const clang::FunctionDecl& function);
bool is_called_from_other_units(const clang::FunctionDecl& function);
bool is_hpcweaves(const clang::Decl& declaration);
bool is_standard(const clang::Decl& declaration);
/// Whether it is a class of the standard library's with one of these names.
bool is_standard(const clang::CXXRecordDecl* record, llvm::ArrayRef<llvm::StringRef> names);

/// The arguments of a class template that are types.
std::vector<clang::QualType> type_arguments(const clang::CXXRecordDecl& record);

} // namespace hpcweave::weaver::digest
