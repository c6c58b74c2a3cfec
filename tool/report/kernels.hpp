/// Finds the kernels in an object file that has line tables.
#pragma once

#include "place.hpp"

#include <vector>

namespace hpcweave::report {

/// A function into which a DSL's loop and a user's kernel have been inlined.
struct Kernel {
  std::string symbol;
  Place place; ///< where the user's code begins
  /// What DSLs and aspects have said of it through <hpcweave/dsl/remark.hpp>, in their order.
  std::vector<std::string> remarks{};
  bool is_scalar = false; ///< one of those says that no vector loop is used
};

/// Throws if `path` is no object file.
std::vector<Kernel> find_kernels(const std::string& path, const IsUsers& is_users);

} // namespace hpcweave::report
