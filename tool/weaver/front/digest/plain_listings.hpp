/// Writes the code by which a unit that is not woven tells the library where its variables are. It
/// suits any dialect of C or C++, and follows the source, which is left as it is.
#pragma once

#include "weaver/front/digest/reach.hpp"
#include "weaver/plan/digests.hpp"

#include <optional>

namespace hpcweave::weaver::digest {

class PlainListings {
public:
  explicit PlainListings(const clang::ASTContext& ast) : ast_(ast) {}

  /// A name as woven code spells it, for this unit. Empty if its version of C++ is too old.
  std::optional<std::string> in_dialect(std::optional<std::string> name) const;

  /// `global` is its index in the table, and `name` names it at the end of the unit. False if its
  /// address cannot be taken there.
  bool add_variable(unsigned global, const clang::VarDecl& variable, const std::string& name);
  void add_setting(unsigned global, const std::string& name);
  void add(const OutOfReach& out_of_reach);
  void add_array(const std::string& name);
  void add_type(unsigned root, const std::string& name);

  std::string text(const Digests& tables) const;

private:
  const clang::ASTContext& ast_;
  std::string definitions_, calls_;
};

} // namespace hpcweave::weaver::digest
