#include "limit.hpp"

#include <hpcweave/detail/own_files.hpp>

#include <algorithm>
#include <fstream>
#include <limits>

namespace hpcweave::detail {
namespace {

namespace fs = std::filesystem;

constexpr double unlimited = std::numeric_limits<double>::infinity();

/// A file that is absent, or says "max", sets none.
double limit_in(const fs::path& file) {
  double bytes = 0;
  return std::ifstream(file) >> bytes ? bytes : unlimited;
}

/// A batch system limits the job, and runs each task in a group below that.
double least_on_path(fs::path folder, const fs::path& group, const char* file) {
  double least = limit_in(folder / file);
  for (const fs::path& name : group.relative_path())
    least = std::min(least, limit_in((folder /= name) / file));
  return least;
}

} // namespace

double control_group_limit(const fs::path& root) {
  const OwnFiles on_this_rank_alone;
  const fs::path mount = root / "sys/fs/cgroup";
  std::ifstream groups(root / "proc/self/cgroup");
  double least = unlimited;
  for (std::string number, controllers, group; std::getline(groups, number, ':') &&
                                               std::getline(groups, controllers, ':') &&
                                               std::getline(groups, group);) {
    if (controllers.empty())
      least = std::min(least, least_on_path(mount, group, "memory.max"));
    else if (controllers.find("memory") != std::string::npos)
      least = std::min(least, least_on_path(mount / "memory", group, "memory.limit_in_bytes"));
  }
  return least;
}

} // namespace hpcweave::detail
