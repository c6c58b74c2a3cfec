/// Lines of source, as a compiler names them.
#pragma once

#include <compare>
#include <functional>
#include <string>

namespace hpcweave::report {

struct Place {
  std::string file;
  unsigned line = 0;

  auto operator<=>(const Place&) const = default;
  std::string spelled() const { return file + ":" + std::to_string(line); }
};

/// Whether a file is the program's own, and neither hpcweave's nor the system's.
using IsUsers = std::function<bool(const std::string& file)>;

/// Whether a DSL has marked the loop at `place` as the one that calls a kernel for each element.
bool is_kernel_loop(const Place& place);

} // namespace hpcweave::report
