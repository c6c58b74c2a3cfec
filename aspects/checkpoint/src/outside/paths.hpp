/// Small questions to the file system.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <filesystem>
#include <optional>

namespace hpcweave::checkpoint {

using Status = struct stat;

std::optional<Status> status_of(const std::filesystem::path& path);
std::optional<Status> status_of_link(const std::filesystem::path& path);
Status status_of(int descriptor);

inline std::int64_t nanoseconds(const timespec& time) {
  return time.tv_sec * std::int64_t{1'000'000'000} + time.tv_nsec;
}

/// Changes whenever a file's contents do.
struct Signature {
  std::int64_t size = 0, modified = 0;

  static Signature of(const Status& status) {
    return {status.st_size, nanoseconds(status.st_mtim)};
  }
  bool operator==(const Signature&) const = default;
};

/// A name for what `descriptor` refers to, as long as it is open.
std::filesystem::path path_through(int descriptor);
/// `path` as `openat` would understand it: absolute, and with no link among its folders.
std::filesystem::path resolved_path(int folder, const char* path);
/// What such a path leads to, if it is a link itself.
std::filesystem::path followed(const std::filesystem::path& path);

/// The stamp that a file in `folder` would get now, which may be by a file server's clock.
std::int64_t file_time_in(const std::filesystem::path& folder);

/// Removes the files whose paths are `prefix` and a number, but for `kept`.
void remove_numbered(const std::string& prefix, const std::string& kept = {});

} // namespace hpcweave::checkpoint
