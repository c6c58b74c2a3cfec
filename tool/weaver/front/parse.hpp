/// Runs Clang over the source and the translated aspect files.
#pragma once

#include "weaver/front/recorder.hpp"
#include "weaver/mistakes.hpp"
#include "weaver/request.hpp"

namespace clang {
class ASTContext;
class Decl;
} // namespace clang

namespace hpcweave::weaver {

/// What one parse has shown that the next must do otherwise.
struct Reading {
  Overrides overrides;
  /// Those of the request that need the program's declarations, and so follow the source.
  std::set<std::string> late_aspect_files;
  /// A library has code for the real compiler that Clang cannot parse.
  bool libraries_see_clang = false;
  /// The source has been woven, and is read only for its errors.
  bool is_woven = false;
};

struct Errors {
  bool any = false;
  bool in_library = false;
  /// Where they are, outside libraries.
  std::vector<clang::SourceLocation> locations;
  std::vector<ClangError> list;
};

struct Parsed {
  clang::ASTContext& ast;
  const Recording& recording;
  /// The functions, classes and variables that the parser instantiated.
  llvm::ArrayRef<const clang::Decl*> instantiations;
  const Errors& errors;
};

/// Calls `use` while the AST lives, unless Clang cannot start. Returns Clang's errors.
std::vector<ClangError> parse(const WeaveRequest& request, const Reading& reading,
                              Diagnostics& diagnostics,
                              llvm::function_ref<void(const Parsed&)> use);

} // namespace hpcweave::weaver
