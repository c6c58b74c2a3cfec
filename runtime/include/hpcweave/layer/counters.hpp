/// What layers leave for a profiling aspect to read. None of it affects a result.
#pragma once

#include <cstdint>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

namespace hpcweave {

/// Running totals of this process, kept by the layer that passes messages.
struct Traffic {
  std::uint64_t bytes_sent = 0;
  double seconds_waited = 0;
};
inline constinit Traffic traffic;

/// Set while steps are being timed. A layer then ends each kernel's work within its step.
inline constinit bool steps_are_timed = false;

/// Running totals of how one thread found the blocks that it read from.
struct Lookups {
  std::uint64_t mmat_hits = 0; ///< searches that were spared; a plan's transfers need none
  std::uint64_t searches = 0;
};
inline constinit thread_local Lookups lookups;

inline bool is_same_line(const std::source_location& a, const std::source_location& b) {
  return a.line() == b.line() && std::string_view(a.file_name()) == b.file_name();
}

struct Remark {
  std::source_location site;
  std::string text;
};

/// Says how the kernel at `site` was run, or why: "tile: each step has a reduction". Call it
/// between kernels, as often as is handy: repeats are dropped, and a site keeps its first 8 texts.
void remark(const std::source_location& site, std::string_view text);
/// In the order in which they were first made.
const std::vector<Remark>& remarks();

} // namespace hpcweave
