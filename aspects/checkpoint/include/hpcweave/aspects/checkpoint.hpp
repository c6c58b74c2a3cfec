/// Support for checkpoint.ah; docs/checkpoint.md has its settings. Calls are collective. Where one
/// takes `proceed`, that is the original code, which a replay may leave out.
#pragma once

#include <hpcweave/detail/own_files.hpp>
#include <hpcweave/store.hpp>
#include <hpcweave/tasks.hpp>

#include <chrono>

namespace hpcweave::detail {
struct ArrayRequest;
}

namespace hpcweave::checkpoint {

/// The status of a program that a signal has stopped, and that can be resumed.
inline constexpr int stopped_status = 75;

/// Reads the settings, and opens the checkpoint if there is one. Later calls do nothing.
void start(const Collectives& tasks);
/// When the program exits. A run that has come to its end is never resumed.
void end(int status);
bool is_replaying();

/// What makes a steady clock go on from the earlier run's last reading. Not collective.
std::chrono::nanoseconds clock_shift();

void write_output(const std::function<void()>& proceed);
/// Before a Store is streamed, which outside `write_output` cannot be replayed.
void check_stream(const Store& store);
/// Before kernels read a file, which in a replay they do not.
void check_array_file(const hpcweave::detail::ArrayRequest& request);
/// Before `fork` and its like, which cannot be replayed either.
void check_new_process(const char* file, unsigned line);

/// While one lives, its thread runs code that only some tasks do, or that a replay leaves out, so
/// nothing of it enters the log. Not collective.
class Unlogged {
public:
  Unlogged() { ++depth_; }
  Unlogged(const Unlogged&) = delete;
  ~Unlogged() { --depth_; }

  static bool now() { return depth_ > 0; }

private:
  static inline constinit thread_local int depth_ = 0;
};

namespace detail {

/// What the log holds. Steps that were saved in version 1 have `output` and `input` entries, in
/// place of events, and no `failure`.
enum class Entry { reduction, cell, failure, output = failure, input };

/// Whether there is a checkpoint file to keep, and the program has not ended.
inline constinit bool active = false;

bool skips_kernels();
void hand_over(std::uint64_t digest, const char* file, unsigned line);
void replay_failure(Step& step);
void log_failure(const Step& step);
/// It may save, restore or exit.
void end_step(Env& env);
/// Fills `value` from the log, if that is to be used in place of the real one. `key` tells entries
/// apart.
bool recall(Entry entry, std::uint64_t key, std::span<std::byte> value);
/// Takes the real value, after `recall` gave none.
void record(Entry entry, std::uint64_t key, ByteView value);

} // namespace detail

/// See detail/hand_over.hpp.
inline void hand_over(std::uint64_t digest, const char* file, unsigned line) {
  if (detail::active) detail::hand_over(digest, file, line);
}

template <class Proceed> void run_kernel(const BlockRange& blocks, const Proceed& proceed) {
  if (detail::active && detail::skips_kernels()) return;
  const Unlogged on_some_tasks_alone;
  const hpcweave::detail::OwnFiles left_out_by_a_replay;
  try {
    proceed();
  } catch (...) {
    blocks.fail(); // so that every exception passes through `refresh`
  }
}

/// `proceed` returns whether the step is over.
template <class Proceed> void refresh(Env& env, const Proceed& proceed) {
  if (!detail::active) return void(proceed());
  detail::replay_failure(env.step());
  try {
    if (!proceed()) return;
  } catch (...) {
    detail::log_failure(env.step());
    throw;
  }
  detail::end_step(env);
}

template <class Proceed>
void read_cell(const Store& store, Address address, void* value, const Proceed& proceed) {
  if (!detail::active || Unlogged::now()) return proceed();
  const std::uint64_t key = address.x + 1009 * (address.y + 1009 * std::uint64_t(address.z));
  const std::span bytes(static_cast<std::byte*>(value), store.element_size());
  if (detail::recall(detail::Entry::cell, key, bytes)) return;
  proceed();
  detail::record(detail::Entry::cell, key, bytes);
}

/// Within the steps that were saved in version 1: fills `value` with what a call gave then.
template <class T> bool recall_old_input(T& value) {
  return detail::active && !Unlogged::now() &&
         detail::recall(detail::Entry::input, sizeof(T),
                        std::as_writable_bytes(std::span(&value, 1)));
}

} // namespace hpcweave::checkpoint
