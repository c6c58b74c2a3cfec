/// Lays out the variables that around advice keeps across a `proceed()`.
#pragma once

#include "weaver/front/source.hpp"
#include "weaver/plan/advice_forms.hpp"

namespace hpcweave::weaver {

class Locals {
public:
  Locals(const Source& source, const clang::FunctionDecl& advice)
      : source_(source), advice_(advice) {}

  /// These append to `list`. False if a reference to an object elsewhere cannot stand for one.
  bool add(const clang::DeclStmt& statement, std::vector<Local>& list);
  bool add(const clang::ParmVarDecl& parameter, std::vector<Local>& list);

  size_t size() const { return size_; }

private:
  bool add(const clang::VarDecl& variable, Span declaration, std::vector<Local>& list);
  std::optional<std::string> type_of(const clang::VarDecl& variable, const Local& local) const;
  bool has_word(Span span, llvm::StringRef word) const;

  const Source& source_;
  const clang::FunctionDecl& advice_;
  size_t size_ = 0;
};

/// Whether passing it again does nothing, as for a type, a constant or a static variable.
bool is_inert(const clang::DeclStmt& statement);

} // namespace hpcweave::weaver
