/// What a compiler's vectoriser has said of each loop.
#pragma once

#include "place.hpp"

#include <map>
#include <vector>

namespace hpcweave::report {

struct Complaint {
  Place place;
  std::string words;
};

struct Loop {
  Place place;
  bool is_vectorised = false;
  std::vector<Complaint> complaints{};
};

/// By the symbol of the function that holds them.
using Loops = std::map<std::string, std::vector<Loop>>;

enum class Dialect { gcc, clang };

/// The flags that have the compiler write what `read_loops` needs to `path`.
std::vector<std::string> flags_for_loops(Dialect dialect, const std::string& path);
/// Empty if the vectoriser has not run.
Loops read_loops(Dialect dialect, const std::string& path);

} // namespace hpcweave::report
