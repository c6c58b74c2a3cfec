/// Runs Clang over the source, with the translated aspect files before it.
#pragma once

#include "weaver/front/recorder.hpp"
#include "weaver/weave.hpp"

namespace clang {
class ASTContext;
class Decl;
} // namespace clang

namespace hpcweave::weaver {

struct Parsed {
  clang::ASTContext& ast;
  const Recording& recording;
  /// The functions, classes and variables that the parser instantiated.
  llvm::ArrayRef<const clang::Decl*> instantiations;
  bool has_errors;
};

/// Calls `use` while the AST lives, unless Clang cannot start. Returns Clang's error messages.
std::string parse(const WeaveRequest& request, const Overrides& overrides, Diagnostics& diagnostics,
                  llvm::function_ref<void(const Parsed&)> use);

} // namespace hpcweave::weaver
