/// The ways in which code that does not see a function may call it.
#pragma once

#include "weaver/front/digest/keys.hpp"

namespace hpcweave::weaver::digest {

/// Those of a virtual method, and of all that it overrides.
std::vector<Key> virtual_keys(const clang::FunctionDecl& function);

/// Visits each function or lambda that `code` makes a pointer of, with that pointer's signature.
void for_each_taken_address(const clang::Stmt& code,
                            llvm::function_ref<void(Key, const clang::FunctionDecl&)> visit);

/// libstdc++ makes a handler for each type that a std::function is given. This is the method by
/// which it calls that, unless it is no handler, or is of no use in kernels.
const clang::CXXMethodDecl* invoker_of(const clang::CXXRecordDecl& handler);

/// Whether this definition has a declaration too, which may be all that other units know.
inline bool is_also_declared(const clang::RecordDecl& record) {
  return record.getFirstDecl() != record.getMostRecentDecl();
}

/// Whether it is a polymorphic class of the user's, of which the unit makes objects.
bool is_made_with_overrides(const clang::CXXRecordDecl& record);

} // namespace hpcweave::weaver::digest
