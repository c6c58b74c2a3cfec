/// Finds what tells apart the instantiations of a template that are woven differently.
#pragma once

#include "weaver/plan/join_point.hpp"

namespace hpcweave::weaver {

/// The arguments for `which` of <hpcweave/weaving/instantiation.hpp>.
struct Selection {
  int detail = 0;
  std::vector<std::string> types;
  std::map<std::string, int> variant_by_description;
  /// As in a Column.
  std::map<TokenIndex, std::string> labelled = {};
};

/// The last resort changes classes, and relies on the compilers to agree on more.
enum class Means { names, last_resort };

/// Uses as little detail and as few columns as will do. Empty if two instances of different
/// variants look the same.
std::optional<Selection> select_variants(llvm::ArrayRef<Instance> instances,
                                         llvm::ArrayRef<int> variants, Means means);

} // namespace hpcweave::weaver
