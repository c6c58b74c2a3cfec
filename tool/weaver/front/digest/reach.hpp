/// What a unit's code uses and digests cannot get at, in words for the user. See
/// weaving::list_out_of_reach.
#pragma once

#include "weaver/front/digest/keys.hpp"

namespace hpcweave::weaver::digest {

/// The nodes of a unit, and what each leads to.
using Edges = std::map<Key, std::set<Key>>;

class OutOfReach {
public:
  /// For a variable that the end of the unit cannot name.
  void add_variable(const clang::VarDecl& global);
  /// For a local static whose initialisation cannot be made known.
  void add_initialiser(const clang::VarDecl& local);
  /// For a function that the unit calls and does not define. The safety check lets it pass without
  /// a summary if it is declared pure, so this adds to `edges` what it may then read.
  void add_undefined(const clang::FunctionDecl& function, Edges& edges);
  /// The name that a call of `getenv` asks for. Empty if that is computed, and so out of reach.
  /// Either way, `uses` gets its Key.
  std::optional<std::string> add_setting(const clang::CallExpr& getenv, std::set<Key>& uses);

  /// Each text is a string literal.
  const std::map<Key, std::string>& texts() const { return texts_; }

private:
  std::map<Key, std::string> texts_;
};

/// "'name' (file:line)"
std::string name_and_place(const clang::NamedDecl& named);
std::string string_literal(llvm::StringRef text);

} // namespace hpcweave::weaver::digest
