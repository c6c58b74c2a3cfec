/// Turns a vectoriser's complaints into what the author of a kernel can change.
#pragma once

#include "loops.hpp"

namespace hpcweave::report {

struct Obstacle {
  Place place; ///< in the user's code, or none
  std::string advice;
  std::string compilers_words{};
};

/// For `loop`, which is not vectorised, and is one of the `neighbours` in its function.
Obstacle obstacle_to(const Loop& loop, const std::vector<Loop>& neighbours,
                     const IsUsers& is_users);

} // namespace hpcweave::report
