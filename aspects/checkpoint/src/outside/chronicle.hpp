/// Makes the runs of one checkpoint look like a single run from outside. What the serial code asks
/// is answered as it was the first time, and what it does happens once. It lives on the lead task.
///
/// Most changes, such as renaming a file or running a command, are made once and then left out.
/// Each of them, and each save, settles all that came before. What the program has written since
/// then is written again by a replay, which is harmless, and mends whatever a kill has cut short.
#pragma once

#include "inputs.hpp"
#include "onlooker.hpp"
#include "unsynced.hpp"

#include <hpcweave/aspects/outside/layers.hpp>
#include <hpcweave/detail/own_files.hpp>

#include <mutex>

namespace hpcweave::checkpoint {

using outside::Answer;
using outside::Call;
using outside::Kind;
using outside::Opened;
using outside::Perform;

class LoggedFile;

class Chronicle final : public outside::Record {
public:
  /// `path` is that of the checkpoint. `replay` is null for a fresh run.
  Chronicle(const std::string& path, std::shared_ptr<const Replay> replay);

  Answer answer(const Call& call, const Perform& perform) override;
  Opened open(const Call& call, int flags, const Perform& perform) override;
  void before_background_call(const Call& call) override;

  /// See detail/hand_over.hpp.
  void hand_over(std::uint64_t digest, const char* file, unsigned line);

  /// For a file that kernels are about to read, which a replay skips.
  void check_array_file(const std::string& path);

  /// Before a frame or a picture. If it is to be left out: what it threw, or no bytes.
  std::optional<Bytes> begin_output();
  /// After one that was not left out.
  void end_output(ByteView thrown);

  bool is_replaying();
  /// Whether a file has failed the program since its last kernel.
  bool has_had_trouble() const { return has_had_trouble_; }
  std::int64_t clock_shift() const { return history_.clock_shift(); }

  /// Returns once the program's files would survive a loss of power, and else throws.
  void sync();
  /// As History::save. Other threads write nothing meanwhile.
  void save(const History::Write& write);
  void note_death() const noexcept { history_.note_death(); }
  /// The run has ended, and will not be resumed.
  void end();

private:
  friend class InputFile;
  friend class LoggedFile;

  /// How a replay treats a file that was opened.
  enum class Role : std::uint8_t {
    plain,  ///< a pipe or device from outside, which is opened again
    folder, ///< likewise, if it is still there
    input,
    logged,
  };
  struct Opening;

  /// Held by each call from outside, on any thread. Its own use of files must not come back here.
  class Inside {
  public:
    explicit Inside(Chronicle& chronicle) : lock_(chronicle.mutex_) {}

  private:
    std::lock_guard<std::recursive_mutex> lock_;
    hpcweave::detail::OwnFiles own_files_;
  };

  /// Answers from the history, if it has `call`, and else for real.
  Answer ask(const Call& call, const Perform& perform, bool is_outdated = false);
  /// Likewise, for a change. `prepare` comes before one that is really made.
  Answer
  act(const Call& call, const Perform& perform, const std::function<void()>& prepare = [] {});
  std::optional<Event> recall(const Call& call);
  /// Before a command, whose work a replay does not repeat.
  void check_inputs_of(const Call& command);
  /// After it has ended.
  void check_unnamed_inputs_of(const Call& command);
  void note_change(const Call& call);
  void note_outcome(const Call& call, const Answer& answer, Occasion of_success);
  /// Before a change that a replay makes again.
  void announce_writing();

  Opened open_first(const Call& call, int flags, const Perform& perform);
  Opened open_again(const Call& call, int flags, const Perform& perform, const Event& event);
  std::map<std::uint64_t, OpenState> open_states() const;

  std::string path_;
  std::recursive_mutex mutex_;
  History history_;
  Inputs inputs_;
  Onlooker onlooker_;
  Unsynced unsynced_;
  std::set<LoggedFile*> open_;
  std::uint64_t last_number_ = 0;
  bool is_failing_ = false, has_had_trouble_ = false;
  bool is_in_output_ = false, is_output_recalled_ = false;
};

} // namespace hpcweave::checkpoint
