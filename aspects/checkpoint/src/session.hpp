/// One run of a program that keeps a checkpoint: the replay, if it resumes, and then the saves.
#pragma once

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
  Session(std::string path, double interval, std::string arguments, const Collectives& tasks);

  bool is_replaying() const { return replay_.has_value(); }
  bool skips_kernels() const { return replay_ && step_ >= opening_.steps; }
  std::chrono::nanoseconds clock_shift() const { return clock_shift_; }

  std::optional<ByteView> recall(Entry entry, std::uint64_t key);
  void record(Entry entry, std::uint64_t key, ByteView value);
  [[noreturn]] void went_another_way() const { replay_->went_another_way(step_); }
  /// From now on saves fail with `cause`.
  void rule_out_saves(std::string cause);
  void end_step(Env& env);

private:
  /// What tasks agree on when they meet: the greatest of each.
  struct Vote {
    int signal = 0;
    double since_start = 0, since_save = 0, seconds_per_step = 0;

    void add(const Vote& other);
    Vote value() const { return *this; }
  };

  Tag tag(Entry entry, std::uint64_t key) const;
  void settle(Reduction& reduction, std::uint64_t number);
  void advance_replay();
  std::optional<Vote> meet(Env& env);
  void end_opening();
  /// Returns the bytes saved.
  std::uint64_t save(Task task);
  [[noreturn]] void stop(int signal, Task task);

  const std::string path_;
  const double interval_;
  const std::string arguments_;
  const Collectives tasks_;
  bool is_lead_ = false;
  Log log_;
  Pacer pacer_;
  std::optional<Replay> replay_;
  std::uint64_t step_ = 0;
  Opening opening_; ///< of no steps while a fresh run is still in it
  std::string obstacle_;
  double started_, last_save_, last_step_;
  std::chrono::nanoseconds clock_shift_{};
};

} // namespace hpcweave::checkpoint
