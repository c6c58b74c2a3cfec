/// Turns what the Interpreter found, and what the unit offers to others, into a Summary.
#pragma once

#include "interpreter.hpp"
#include "summary.hpp"

#include <clang/AST/Mangle.h>
#include <llvm/ADT/StringSet.h>

namespace hpcweave::safety {

class Summariser {
public:
  explicit Summariser(clang::ASTContext& unit) : unit_(unit), mangler_(unit) {}

  /// Adds a kernel that has no fault of its own, but that makes calls out of sight.
  void add_kernel(const Interpreter& kernel, llvm::ArrayRef<Hazard> hazards);

  /// Adds every function that another unit, a virtual call or a pointer may reach.
  Summary finish();

private:
  class Graph;

  Effects effects_of(const Interpreter& interpreter, llvm::ArrayRef<Hazard> hazards);
  Effects::Call call_of(const Hazard& hazard, Graph& graph);
  void add_function(const clang::FunctionDecl& function, clang::SourceLocation named_at);
  void add_member(const std::string& family, const clang::FunctionDecl& function,
                  clang::SourceLocation where);
  void add_overrides(const clang::CXXRecordDecl& record);
  void add_pointers(const clang::Stmt* code);
  void add_carrier(const clang::ValueDecl& named);
  void add_wrapped(clang::QualType wrapper, clang::QualType callable, clang::SourceLocation where);

  std::string symbol_of(const clang::FunctionDecl& function);
  /// What a pointer to `function` leads to: a symbol, or a family if it is virtual.
  std::string target_of(const clang::FunctionDecl& function);
  std::string family_of(clang::QualType callable) const;
  std::string place(clang::SourceLocation where) const;

  clang::ASTContext& unit_;
  clang::ASTNameGenerator mangler_;
  Summary summary_;
  llvm::DenseSet<const clang::Decl*> added_;
  llvm::StringSet<> carriers_;
};

} // namespace hpcweave::safety
