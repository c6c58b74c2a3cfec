/// Support for checkpoint.ah; docs/checkpoint.md has its settings. Calls are collective. Where one
/// takes `proceed`, that is the original code, which a replay may leave out.
#pragma once

#include <hpcweave/store.hpp>
#include <hpcweave/tasks.hpp>

#include <chrono>
#include <optional>

namespace hpcweave::checkpoint {

/// The status of a program that a signal has stopped, and that can be resumed.
inline constexpr int stopped_status = 75;

/// Reads the settings, and opens the checkpoint if there is one. Later calls do nothing.
void start(const Collectives& tasks);
bool is_replaying();
/// After a `refresh` that succeeded. It may save, restore or exit.
void end_step(Env& env);
/// What makes a steady clock go on from the time at which the checkpoint was saved.
std::chrono::nanoseconds clock_shift();
/// Before a Store is streamed, which outside `write_output` cannot be replayed.
void check_stream(const Store& store);

/// While one lives, nothing that its thread does is logged or replayed. Not collective.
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

/// What the log holds.
enum class Entry { reduction, cell, output, input };

/// Whether there is a checkpoint file to keep, and `main` has not ended.
inline constinit bool active = false;

bool skips_kernels();
/// Rules out further saves, since a replay would not throw as `what` has.
void threw(const char* what);
bool is_on_main_thread();
/// The logged value, if it is to be used in place of the real one. `key` tells entries apart.
std::optional<ByteView> recall(Entry entry, std::uint64_t key);
/// Takes the real value, after `recall` gave none.
void record(Entry entry, std::uint64_t key, ByteView value);
void copy_recalled(ByteView recalled, std::span<std::byte> value);

template <class Proceed>
void learn(Entry entry, std::uint64_t key, std::span<std::byte> value, const Proceed& proceed) {
  if (const auto recalled = recall(entry, key)) return copy_recalled(*recalled, value);
  proceed();
  record(entry, key, value);
}

} // namespace detail

template <class Proceed> void run_kernel(const Proceed& proceed) {
  if (detail::active && detail::skips_kernels()) return;
  try {
    const Unlogged on_some_tasks_alone;
    proceed();
  } catch (...) {
    if (detail::active) detail::threw("a kernel");
    throw;
  }
}

template <class Proceed>
void read_cell(const Store& store, Address address, void* value, const Proceed& proceed) {
  if (!detail::active || Unlogged::now()) return proceed();
  const std::uint64_t key = address.x + 1009 * (address.y + 1009 * std::uint64_t(address.z));
  detail::learn(detail::Entry::cell, key, {static_cast<std::byte*>(value), store.element_size()},
                proceed);
}

/// For a clock, or entropy.
template <class T, class Proceed> void read_input(T& value, const Proceed& proceed) {
  if (!detail::is_on_main_thread() || !detail::active || Unlogged::now()) return proceed();
  detail::learn(detail::Entry::input, sizeof(T), std::as_writable_bytes(std::span(&value, 1)),
                proceed);
}

template <class Proceed> void write_output(const Proceed& proceed) {
  if (!detail::active || Unlogged::now()) return proceed();
  if (detail::recall(detail::Entry::output, 0)) return;
  try {
    const Unlogged skipped_by_a_replay;
    proceed();
  } catch (...) {
    detail::threw("writing output");
    throw;
  }
  detail::record(detail::Entry::output, 0, {});
}

} // namespace hpcweave::checkpoint
