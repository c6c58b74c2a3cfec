/// Says of each kernel, at the user's line, whether it is vectorised and what to change if not.
#pragma once

#include "loops.hpp"

namespace hpcweave::report {

/// The files of one compilation that is made only for the report.
struct Evidence {
  Dialect dialect;
  std::string object, loops;

  /// For after all others. They leave the optimiser's choices as they are.
  std::vector<std::string> flags() const;
};

/// Lines in the manner of a compiler's diagnostics, in the order of the source.
std::string report_on(const Evidence& evidence, const IsUsers& is_users);

} // namespace hpcweave::report
