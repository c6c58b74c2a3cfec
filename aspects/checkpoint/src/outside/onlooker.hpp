/// Sees which files a command reads, since its text need not name them.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <span>

namespace hpcweave::checkpoint {

class Onlooker {
public:
  using Path = std::filesystem::path;

  Onlooker() = default;
  Onlooker(const Onlooker&) = delete;
  ~Onlooker();

  /// Before a command. It watches the working folder, the folders within that, those of the
  /// `named` files, and the files that these name in turn, as scripts do.
  void begin(std::span<const Path> named);
  /// After it: the files there that any process on this node has opened and not written since.
  std::set<Path> end();

private:
  static constexpr std::size_t most_folders = 256, largest_script = 64 << 10;

  /// A folder or a file.
  void watch(const Path& path);
  void watch_within(const Path& folder);
  void watch_named_in(const Path& script);
  void read_events();

  int descriptor_ = -1;
  /// Those of `popen` may overlap.
  int commands_ = 0;
  std::map<int, Path> watched_;
  std::set<Path> searched_, read_;
};

} // namespace hpcweave::checkpoint
