/// Writes the code that tells the library where variables and functions are.
#pragma once

#include "weaver/front/digest/keys.hpp"
#include "weaver/front/walk.hpp"
#include "weaver/plan/digests.hpp"

namespace hpcweave::weaver::digest {

/// Each `add` of a variable returns false if no code can name that.
class Listings {
public:
  Listings(const Source& source, const Program& program, Digests& out);

  /// `type` is the index of its layout.
  bool add(const clang::VarDecl& global, unsigned type);
  /// For a local static that is initialised when its declaration is first reached.
  bool add_lazy(const clang::VarDecl& global, unsigned type);
  /// Has such a static say when it has been initialised.
  bool add_initialiser(const clang::VarDecl& global);
  /// For an array that a constant may point into.
  void add_array(const clang::VarDecl& global);
  void add(const clang::FunctionDecl& function);
  /// For a variable of the environment. `type` is that of a digest.
  void add_setting(const std::string& name, unsigned type);

  /// Those of a variable template's specialization, and otherwise nothing.
  std::optional<std::string> template_arguments(const clang::VarDecl& global) const;
  /// At the end of the unit, access aside.
  std::optional<std::string> qualified_name(const clang::NamedDecl& entity) const;

private:
  /// Gives its index among the unit's globals, as C++.
  std::string enter(const clang::VarDecl& global, unsigned type);
  /// Puts code around the declaration of a local static, if that suits all its instantiations.
  bool add_around(const clang::VarDecl& global, const std::string& before,
                  const std::string& after);

  const Source& source_;
  Digests& out_;
  /// The statements that declare local statics.
  std::map<const clang::Decl*, Span> statements_;
  /// The static types of each statement's variables, in all instantiations.
  std::map<clang::SourceLocation, std::set<const clang::Type*>> types_;
  std::set<clang::SourceLocation> listed_statics_, noted_statics_;
  std::set<const clang::FunctionDecl*> functions_;
  std::set<std::string> settings_;
};

} // namespace hpcweave::weaver::digest
