#include "paths.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace hpcweave::checkpoint {

namespace fs = std::filesystem;

std::optional<Status> status_of(const fs::path& path) {
  Status status{};
  return stat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

std::optional<Status> status_of_link(const fs::path& path) {
  Status status{};
  return lstat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

Status status_of(int descriptor) {
  Status status{};
  fstat(descriptor, &status);
  return status;
}

fs::path path_through(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

fs::path resolved_path(int folder, const char* path) {
  std::error_code error;
  fs::path whole = (folder == AT_FDCWD ? fs::current_path(error) : path_through(folder)) / path;
  if (!whole.has_filename()) whole = whole.parent_path();
  const fs::path parent = fs::weakly_canonical(whole.parent_path(), error);
  return error ? whole : parent / whole.filename();
}

fs::path followed(const fs::path& path) {
  std::error_code error;
  const fs::path target = is_symlink(path, error) ? fs::weakly_canonical(path, error) : path;
  return error ? path : target;
}

std::int64_t file_time_in(const fs::path& folder) {
  timespec time{};
  clock_gettime(CLOCK_REALTIME_COARSE, &time); // for a folder that is read-only
  std::string name = folder / "scratch-XXXXXX";
  if (const int descriptor = mkostemp(name.data(), O_CLOEXEC); descriptor >= 0) {
    time = status_of(descriptor).st_ctim;
    close(descriptor);
    unlink(name.c_str());
  }
  return nanoseconds(time);
}

void remove_numbered(const std::string& prefix, const std::string& kept) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(fs::path(prefix).parent_path(), ignored))
    if (const std::string& name = entry.path().native();
        name != kept && name.starts_with(prefix) &&
        name.find_first_not_of("0123456789", prefix.size()) == name.npos)
      unlink(name.c_str());
}

} // namespace hpcweave::checkpoint
