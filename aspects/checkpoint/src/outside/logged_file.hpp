/// Open files under a Chronicle.
#pragma once

#include "chronicle.hpp"

#include <xxhash.h>

namespace hpcweave::checkpoint {

/// A file that the run has made or changed, or a command's pipe. What is read from it is logged.
/// What is written is only counted, so that a replay can leave out as much as is settled.
class LoggedFile final : public outside::OpenFile {
public:
  LoggedFile(Chronicle& chronicle, const Call& opening, std::uint64_t number, int flags);
  LoggedFile(const LoggedFile&) = delete;
  ~LoggedFile() override;

  // In a replay, these return the descriptor that the program gets.

  /// `first_size` is what the file had just after the earlier run opened it.
  int reopen(const std::filesystem::path& path, std::uint64_t first_size, bool is_settled);
  /// A command that had not ended is run again: from its start, unless it appends to a file.
  int restart_command(const Perform& start);

  std::uint64_t number() const { return number_; }
  OpenState state(int descriptor) const;

  Answer answer(int descriptor, const Call& call, const Perform& perform) override;
  long write(int descriptor, ByteView bytes, std::optional<std::int64_t> offset) override;
  void before_unseen_use(const char* how) override;

private:
  bool is_written() const { return (flags_ & O_ACCMODE) != O_RDONLY; }
  bool appends() const { return (flags_ & O_APPEND) != 0; }
  int placeholder();
  int open_real(const std::filesystem::path& path, int more_flags) const;
  int continue_in(const OpenState& state, std::uint64_t first_size);
  /// How many of `bytes` a run that was killed has appended already.
  std::size_t count_appended(int descriptor, ByteView bytes);
  void before_change();
  void add_written(ByteView bytes);
  /// Ends the replay if an edited input has made the program write other bytes than it did then.
  /// Without an edit, they may differ by what is no input, such as the number of threads.
  void check_written(std::uint64_t earlier_digest) const;

  Chronicle& chronicle_;
  std::uint64_t number_;
  int flags_;
  /// Until the first change of a file that was opened for update.
  std::optional<std::filesystem::path> unchanged_;
  bool is_appending_command_;
  /// Counts of the bytes that the program writes: so far, and that the file has from earlier runs.
  std::uint64_t written_ = 0, settled_ = 0;
  std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> digest_{XXH3_createState(),
                                                                   XXH3_freeState};
  std::uint64_t settled_digest_ = 0;
  /// Where the file may have the next bytes that are appended.
  std::optional<std::uint64_t> appended_at_;
  /// Whether the replay makes the contents anew, or runs the command again.
  bool is_rebuilt_ = false, is_restarted_ = false;
};

/// An input. Its reads are logged only from the moment that it changes under them.
class InputFile final : public outside::OpenFile {
public:
  struct Original {
    std::filesystem::path path;
    std::uint64_t inode = 0;
  };

  InputFile(Chronicle& chronicle, Signature signature)
      : chronicle_(chronicle), signature_(signature) {}
  /// For a replay's copy.
  InputFile(Chronicle& chronicle, Original original)
      : chronicle_(chronicle), original_(std::move(original)) {}

  Answer answer(int descriptor, const Call& call, const Perform& perform) override;

private:
  /// Once the replay is over.
  void leave_copy(int descriptor);

  Chronicle& chronicle_;
  /// What the open file had when it was opened.
  std::optional<Signature> signature_;
  std::optional<Original> original_;
};

} // namespace hpcweave::checkpoint
