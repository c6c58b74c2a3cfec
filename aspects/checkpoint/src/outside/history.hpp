/// The serial code's dealings with the outside world, as a sequence of events on the lead task.
///
/// A resumed run meets again the events of the checkpoint, and then those of its journal. Deeds
/// must come in the same order. Questions may come and go, since a library may ask others on
/// another node.
#pragma once

#include "../replay.hpp"
#include "journal.hpp"

#include <deque>

namespace hpcweave::checkpoint {

enum class Topic { question, deed };

struct Event {
  Topic topic = Topic::question;
  std::uint64_t key = 0;
  Bytes value = {};
  /// Of a recalled one: whether it is from before the save, and whether what the program wrote here
  /// is settled, and so not to be written again.
  bool is_saved = false, is_settled = false;
};

class History {
public:
  /// `path` is that of the checkpoint. `replay` is null for a fresh run.
  History(std::string path, std::shared_ptr<const Replay> replay);

  bool is_replaying() { return !upcoming_.empty() || read_ahead(); }
  /// The earlier run's answer, if it asked this too.
  std::optional<Event> recall_question(std::uint64_t key);
  /// Nothing once the earlier run's events are used up. If that run did something else here, this
  /// one ends, with `difference()` as the cause.
  std::optional<Event> recall_deed(std::uint64_t key,
                                   const std::function<std::string()>& difference);

  /// For an event that was recalled.
  void keep(const Event& event);
  /// For one that has really happened.
  void add(const Event& event);
  /// Whether a run that is killed now would lose events.
  bool has_news() const { return !news_.events.empty() || !news_.notes.touched.empty(); }
  /// Whether `write_journal` does anything.
  bool keeps_journal() { return journal_ && !is_replaying(); }
  void write_journal(Occasion occasion, std::map<std::uint64_t, OpenState> open = {});

  /// As the earlier runs left them, with what this one has touched since.
  const Notes& notes() const { return notes_; }
  void touch(std::uint64_t path_hash);
  /// Whether the earlier run went on changing files after its last save.
  bool had_journal() const { return journal_events_.size() > 0; }
  /// If that run was killed while it attempted its next deed: when it began to.
  std::optional<std::int64_t> take_interruption() { return std::exchange(notes_.interruption, {}); }
  /// What makes the steady clock go on from the earlier run's last reading.
  std::int64_t clock_shift() const { return clock_shift_; }

  using Write = std::function<void(const Log& events, const Notes& notes)>;
  /// Has `write` store all events, also those that are yet to be recalled, as a checkpoint whose
  /// number is the clock of the notes. Unless that throws, a new journal begins.
  void save(std::map<std::uint64_t, OpenState> open, const Write& write);
  /// The program is ending with an error. Safe in a signal handler.
  void note_death() const noexcept;
  /// The run has ended, and will not be resumed.
  void end();

private:
  void read_journal();
  bool read_ahead();
  /// Returns the event's tag, and leaves the entry's value in `entry_`.
  Tag encode(const Event& event, std::uint64_t short_key);
  /// Returns how much of `events` is then settled, if any of what it adds is.
  std::optional<std::uint64_t> append_unrecalled(Log& events);
  std::string journal_prefix() const { return path_ + ".journal-"; }
  std::int64_t clock() const;

  std::string path_;
  Log log_, journal_events_;
  Notes notes_;
  std::int64_t clock_shift_ = 0;
  std::optional<Journal> journal_;
  Batch news_;
  Bytes entry_;

  std::optional<LogReader> earlier_;
  std::uint64_t saved_bytes_ = 0; ///< of `earlier_`, before the journal's
  /// Their keys are shortened.
  std::deque<Event> upcoming_;
};

/// The steady clock as the system has it, in nanoseconds.
std::int64_t steady_time();

} // namespace hpcweave::checkpoint
