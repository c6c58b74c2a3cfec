/// Writes the code that tells the library where variables and functions are.
#pragma once

#include "weaver/front/digest/keys.hpp"
#include "weaver/front/walk.hpp"
#include "weaver/plan/digests.hpp"

namespace hpcweave::weaver::digest {

/// Each `add` passes over what no code can name.
class Listings {
public:
  Listings(const Source& source, const Program& program, Digests& out);

  /// `type` is the index of its layout.
  void add(const clang::VarDecl& global, unsigned type);
  /// For a local static that is initialised when its declaration is first reached.
  void add_lazy(const clang::VarDecl& global, unsigned type);
  void add(const clang::FunctionDecl& function);

private:
  /// Gives its index among the unit's globals, as C++.
  std::string enter(const clang::VarDecl& global, unsigned type);
  /// Puts `code` after the declaration of a local static, if that suits all its instantiations.
  void add_after(const clang::VarDecl& global, const std::string& code);
  /// Those of a variable template's specialization, and otherwise nothing.
  std::optional<std::string> template_arguments(const clang::VarDecl& global) const;
  /// At the end of the unit, access aside.
  std::optional<std::string> qualified_name(const clang::NamedDecl& entity) const;

  const Source& source_;
  Digests& out_;
  /// The statements that declare local statics.
  std::map<const clang::Decl*, Span> statements_;
  /// The static types of each statement's variables, in all instantiations.
  std::map<clang::SourceLocation, std::set<const clang::Type*>> types_;
  std::set<clang::SourceLocation> listed_statics_;
  std::set<const clang::FunctionDecl*> functions_;
};

} // namespace hpcweave::weaver::digest
