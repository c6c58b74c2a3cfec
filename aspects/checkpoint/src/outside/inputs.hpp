/// Tells the files that a run was given from those that it has made, or has changed since.
///
/// A replay reads an input again, so an edit between two runs takes effect, or is noticed where the
/// values reach the runtime. If the run itself has changed the file, the replay reads a copy.
#pragma once

#include "history.hpp"
#include "paths.hpp"

namespace hpcweave::checkpoint {

class Inputs {
public:
  using Path = std::filesystem::path;

  Inputs(const std::string& checkpoint, History& history);

  /// Whether the program has touched the file, or it has changed while a run was alive.
  bool is_changed_by_run(const Path& path) const;
  /// Whether a regular file has been put there, or changed, between two runs.
  bool is_edited(const Path& path) const;

  /// Whether nothing in the folder is the run's doing, and it has been changed between two runs.
  bool is_edited_folder(const Path& folder) const;

  /// Before the contents of `path` are used. If it is an input, this logs their digest, and in a
  /// replay tells whether they were others then. Unless it `is_exact`, a large one has only its
  /// size.
  bool has_changed(const Path& path, bool is_exact = false);
  /// Likewise, for a `use` that a replay leaves out, and that therefore ends it if they were.
  void require_unchanged(const Path& path, const std::string& use);
  /// The first input that has.
  const std::optional<Path>& first_changed() const { return first_changed_; }

  /// For an input that has been opened as `descriptor`. Returns what `open_copy` needs.
  Bytes remember(const Path& path, int descriptor);
  /// A descriptor of the contents that were remembered, or nothing if `path` itself is to be read.
  std::optional<int> open_copy(const Path& path, ByteView remembered);

  /// Before the program writes, removes or renames `path`.
  void before_change(const Path& path);
  /// Before it runs a command, which may change any file.
  void before_command() { history_.touch(any_path); }
  /// The run has seen `path` change, so that is part of the run, whoever has done it.
  void adopt(const Path& path) { history_.touch(hash_of(path)); }
  /// The run has ended, and will not be resumed.
  void end() const { remove_numbered(copy_prefix()); }

private:
  /// Small inputs are copied into the checkpoint when they are opened, as a command may change them
  /// unannounced. The others are copied beside it, and only when the program itself changes them.
  static constexpr std::int64_t largest_held = 4 << 20, most_held = 64 << 20;

  static constexpr std::int64_t largest_digested = 64 << 20;
  static constexpr std::uint64_t any_path = 0;

  struct Known {
    Signature signature;
    bool is_held = false;
    /// In a replay, the contents, if the file no longer has them.
    Bytes contents = {};
  };

  std::uint64_t hash_of(const Path& path) const;
  bool is_touched(const Path& path) const;
  std::uint64_t digest_of(const Path& path, const Signature& signature);
  std::string copy_prefix() const { return checkpoint_ + ".input-"; }
  std::string copy_of(const Path& path, const Signature& signature) const;

  std::string checkpoint_;
  Path folder_;
  History& history_;
  std::map<Path, Known> known_;
  std::int64_t held_bytes_ = 0;
  std::map<Path, std::pair<Signature, std::uint64_t>> digests_;
  std::optional<Path> first_changed_;
};

/// The words of a shell's command, as paths. Most name no file. What the system says of itself
/// is left out, since it is no input and never the same again.
std::vector<std::filesystem::path> paths_in(std::string_view command);

} // namespace hpcweave::checkpoint
