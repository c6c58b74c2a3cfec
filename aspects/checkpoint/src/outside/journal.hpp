/// What the program has learned and done since the last save. A run that is killed has changed
/// files that its checkpoint knows nothing of, so each change is first announced here.
#pragma once

#include "notes.hpp"

#include <hpcweave/detail/files.hpp>

namespace hpcweave::checkpoint {

/// Why a batch is written.
enum class Occasion : std::uint8_t {
  overflow,     ///< for no change outside, so that it counts only if another batch follows
  writing,      ///< before a change that a replay makes again, such as writing to a file
  attempt,      ///< before a change that must not be made twice, such as renaming
  success,      ///< after one
  failure,      ///< after a change of either kind that failed
  continuation, ///< the first kernel after a failure, which shows that the program has coped
  death,        ///< the program is ending with an error of its own
};

/// Whether a replay leaves out all changes that come before such a batch.
inline bool settles(Occasion occasion) {
  return occasion == Occasion::attempt || occasion == Occasion::success;
}

struct Batch {
  Occasion occasion = Occasion::overflow;
  /// Entries, as in a Log.
  Bytes events = {};
  /// `runs` and `touched` have only what is new, and `open` is filled if the occasion settles.
  Notes notes = {};
};

class Journal {
public:
  explicit Journal(std::string path) : path_(std::move(path)) {}

  const std::string& path() const { return path_; }

  /// Hands over each batch, and whether its events count. Those of a failure that the program has
  /// died of do not, nor any that follow, so that a resumed run tries again. Returns whether
  /// the run was killed in an attempt.
  bool read(const std::function<void(const Batch&, bool counts)>& take);
  /// When it was last written, if it exists.
  std::optional<std::int64_t> last_written() const;

  /// After the batches that count. Throws if the disk has no room.
  void append(const Batch& batch);
  /// Allocates nothing, so that a signal handler may call it.
  void append_death() const;

private:
  std::string path_;
  std::optional<hpcweave::detail::File> file_;
  std::size_t size_ = 0;
  Bytes death_;
};

} // namespace hpcweave::checkpoint
