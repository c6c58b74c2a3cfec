#include "unsynced.hpp"

#include "paths.hpp"

#include <hpcweave/detail/files.hpp>

#include <fcntl.h>
#include <unistd.h>

namespace hpcweave::checkpoint {
namespace {

/// Negative for what has been removed since, or is a device or a pipe.
int open_to_sync(const std::filesystem::path& path) {
  const std::optional<Status> status = status_of(path);
  if (!status || !(S_ISREG(status->st_mode) || S_ISDIR(status->st_mode))) return -1;
  return open(path.c_str(), O_RDONLY | O_CLOEXEC);
}

} // namespace

void Unsynced::add(const std::filesystem::path& path) {
  folders_.insert(path.parent_path());
  if (files_.size() < most_files)
    files_.insert(path);
  else
    is_anything_ = true;
}

void Unsynced::sync() {
  if (is_anything_) {
    folders_.insert(".");
    std::set<dev_t> synced;
    for (const auto& folder : folders_) {
      const int descriptor = open_to_sync(folder);
      if (descriptor < 0) continue;
      const hpcweave::detail::File owner(descriptor, folder);
      if (synced.insert(status_of(descriptor).st_dev).second && syncfs(descriptor) != 0)
        hpcweave::detail::cannot_write(folder);
    }
  }
  for (const auto* paths : {&files_, &folders_})
    for (const auto& path : *paths)
      if (const int descriptor = open_to_sync(path); descriptor >= 0)
        hpcweave::detail::File(descriptor, path).sync();
  *this = {};
}

} // namespace hpcweave::checkpoint
