/// One run of a program that keeps a checkpoint: the replay, if it resumes, and then the saves.
#pragma once

#include "outside/chronicle.hpp"
#include "pacer.hpp"
#include "replay.hpp"

#include <atomic>

namespace hpcweave::checkpoint {

/// The signal that has asked this process to stop, or 0.
inline constinit std::atomic<int> stop_signal = 0;

/// Calls are collective.
class Session {
public:
  /// Saves to `path` once `interval` seconds have passed since the start or the last save.
  Session(std::string path, Duration interval, std::string arguments, const Collectives& tasks);

  bool is_replaying() const { return replay_ != nullptr; }
  bool skips_kernels() const { return replay_ && step_ >= opening_.steps; }
  /// Whether the run is within the steps that were saved in version 1 of the format.
  bool is_unrecorded() const { return step_ < unrecorded_steps_; }
  /// Null but on the lead task.
  Chronicle* chronicle() const { return chronicle_.get(); }

  std::optional<ByteView> recall(Entry entry, std::uint64_t key);
  void record(Entry entry, std::uint64_t key, ByteView value);
  [[noreturn]] void went_another_way() const { replay_->went_another_way(step_); }
  /// From now on saves fail with `cause`.
  void rule_out_saves(std::string cause);
  void write_output(const std::function<void()>& write);

  /// Before `refresh`: has a kernel that is skipped fail, if it did the first time.
  void replay_failure(Step& step);
  /// In the handler of what `refresh` has thrown.
  void log_failure(const Step& step);
  void end_step(Env& env);
  /// The program has come to its end. Not collective.
  void end();

private:
  /// What tasks agree on when they meet: the greatest of each.
  struct Vote {
    int signal = 0;
    Duration since_start{}, since_save{}, per_step{};

    void add(const Vote& other);
    Vote value() const { return *this; }
  };

  struct Failure {
    std::uint64_t step = 0;
    bool is_warm_up = false;
    Bytes exception;
  };

  void agree_on_file() const;
  /// The failure that the log has next, if any.
  std::optional<Failure>& next_failure();
  Tag tag(Entry entry, std::uint64_t key) const;
  /// The next value of the log, which the new log keeps too.
  ByteView take(Entry entry, std::uint64_t key);
  void settle(Reduction& reduction, std::uint64_t number);
  void advance_replay();
  std::optional<Vote> meet(Env& env);
  /// Saves if that is due, and returns whether the run is to stop.
  bool consider_saving(Env& env);
  void end_opening();
  /// Returns the bytes saved. `raised` are the program's floating-point flags.
  std::uint64_t save(Task task, int raised);
  void prepare_to_stop(int signal, Task task, int raised);

  const std::string path_;
  const Duration interval_;
  const std::string arguments_;
  const Collectives tasks_;
  std::unique_ptr<Chronicle> chronicle_;
  Log log_;
  Pacer pacer_;
  std::shared_ptr<Replay> replay_;
  std::optional<Failure> next_failure_;
  /// Whether the file is this run's, and whether it is that of another which has ended.
  bool has_file_ = false, has_ended_file_ = false;
  /// Whether the lead may yet find that output is to be left out.
  bool may_skip_output_ = false;
  std::uint64_t step_ = 0, unrecorded_steps_ = 0;
  Opening opening_; ///< of no steps while a fresh run is still in it
  std::string obstacle_;
  Duration started_, last_save_, last_step_;
};

} // namespace hpcweave::checkpoint
