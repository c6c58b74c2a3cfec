/// The files that a checkpoint relies on, since a replay does not write them again.
#pragma once

#include <filesystem>
#include <set>

namespace hpcweave::checkpoint {

class Unsynced {
public:
  /// `path` is about to be written, made or removed.
  void add(const std::filesystem::path& path);
  /// Something unknown has been changed, most likely in the working folder or beside the files.
  void add_anything() { is_anything_ = true; }

  /// Returns once all that would survive a loss of power. Throws if it cannot be written.
  void sync();

private:
  /// Past this many files, it is quicker to sync their file systems.
  static constexpr std::size_t most_files = 1024;

  std::set<std::filesystem::path> files_, folders_;
  bool is_anything_ = false;
};

} // namespace hpcweave::checkpoint
