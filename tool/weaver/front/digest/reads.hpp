/// What code may read: the fields and variables that it names, and those of all that it calls. A
/// field stands for that field of every object. Assertions and thrown exceptions read nothing, so
/// that NDEBUG changes no digest.
#pragma once

#include "weaver/front/digest/keys.hpp"

#include <llvm/ADT/SetVector.h>

namespace hpcweave::weaver::digest {

struct Uses {
  /// Fields, and what only the whole program can resolve, such as functions of other units.
  std::set<Key> keys;
  llvm::SetVector<const clang::FunctionDecl*> functions;
  /// The user's and third parties' functions that are called, and that this unit does not define.
  llvm::SetVector<const clang::FunctionDecl*> undefined;
  llvm::SetVector<const clang::VarDecl*> globals;
  /// Local statics that are initialised when this code first runs, which some processes never do.
  llvm::SetVector<const clang::VarDecl*> lazy_statics;
  /// Calls of `getenv`.
  llvm::SetVector<const clang::CallExpr*> settings;
  /// Null stands for `this`.
  llvm::SetVector<const clang::ValueDecl*> locals;
};

/// Those of this code alone.
Uses uses_of(const clang::Stmt& code);
/// Of a callable, what calling it uses; of other data, every field.
Uses uses_of_value(clang::QualType type);
/// All that code could use of a function's operands and result, or of a variable.
Uses uses_of_interface(const clang::ValueDecl& named);

std::vector<const clang::FunctionDecl*> call_operators(const clang::CXXRecordDecl& record);

class CallGraph {
public:
  /// Those of its body alone.
  const Uses& own_uses(const clang::FunctionDecl& function);
  /// Adds those of all that is called, but for their locals.
  Uses with_callees(Uses uses);

private:
  std::map<const clang::FunctionDecl*, Uses> uses_;
};

} // namespace hpcweave::weaver::digest
