/// How much memory the system lets this process take.
#pragma once

#include <filesystem>

namespace hpcweave::detail {

/// In bytes: the least limit on the process's control groups, of version 1 or 2, and on those
/// above them. Infinite if there is none. `root` holds proc and sys.
double control_group_limit(const std::filesystem::path& root = "/");

} // namespace hpcweave::detail
