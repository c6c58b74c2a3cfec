/// What one task measures of its kernels.
#pragma once

#include <hpcweave/env.hpp>
#include <hpcweave/layer/counters.hpp>

#include <deque>
#include <map>
#include <mutex>

namespace hpcweave::profile {

/// Seconds on a steady clock.
double now();

/// One task's totals for one kernel.
struct Totals {
  std::uint64_t calls = 0, repeats = 0;
  double cells = 0; ///< of all tasks
  double seconds = 0;
  double busiest_thread = 0, mean_thread = 0; ///< seconds of computing
  Traffic traffic;
  Lookups lookups;
  std::uint64_t pool_bytes = 0; ///< the most that had been in use when a call ended
};

struct Kernel {
  std::source_location site;
  Totals totals;
};

/// A stretch of the timeline.
struct Span {
  static constexpr std::int32_t whole_step = -1;

  double start = 0, seconds = 0;
  std::int32_t task = 0, thread = whole_step, kernel = 0;
};

/// Safe to call from any thread.
class Recorder {
public:
  /// All tasks together keep up to `most_spans`.
  explicit Recorder(std::size_t most_spans) : most_spans_(most_spans) {}

  void begin_attempt();
  void add_computing(double start, Lookups lookups);
  void end_attempt(Env& env, bool committed, bool replayed);

  /// In the order of their first calls, which is the same on every task.
  std::vector<Kernel> kernels() const;
  const std::vector<Span>& spans() const { return spans_; }
  bool has_dropped_spans() const { return has_dropped_spans_; }
  Task task() const { return task_; }
  double started() const { return started_; }
  bool is_in_step() const;

private:
  /// What a thread has done since the last step was counted.
  struct alignas(64) Thread {
    std::int32_t number = 0;
    double seconds = 0;
    Lookups lookups;
    std::vector<Span> spans;
  };
  struct Entry : Kernel {
    std::vector<double> thread_seconds;
  };

  Thread& this_thread();
  std::size_t index_of(const std::source_location& site);
  void take_from_threads(Entry& entry, std::int32_t kernel);
  void keep(Span span);

  const std::size_t most_spans_;
  const double started_ = now();
  mutable std::mutex mutex_;
  Task task_;
  std::deque<Thread> threads_;
  std::vector<Entry> entries_;
  /// Each unit has its own copy of a file's name, so one site may have several keys.
  std::map<std::pair<const char*, std::uint_least32_t>, std::size_t> known_sites_;

  int open_attempts_ = 0;
  double mark_ = 0;
  Traffic traffic_mark_;
  /// Warm-ups and discarded attempts count towards the step that they lead to.
  Totals pending_;
  std::vector<Span> spans_;
  bool has_dropped_spans_ = false;
};

} // namespace hpcweave::profile
