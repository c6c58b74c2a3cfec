/// What the plug-in makes of a function, and how the host and that code talk to each other.
///
/// An *entry* is a function `void(const Job&, const Closure&)`, which each thread runs. Its kernel
/// has those two parameters by value, and then a `Host`. The Job holds addresses on the device. The
/// Closure is the program's, and all that it points to lies on the host.
#pragma once

#include <array>
#include <cstdint>

namespace hpcweave::gpu {

/// An address on the device.
using Pointer = std::uint64_t;

/// A value that the code reads on the host, at a place that is the same for all threads. The host
/// reads it before each launch.
struct Capture {
  /// What `offset` is counted from.
  enum class Base : std::int64_t {
    global,  ///< `global`
    closure, ///< the pointer at byte `where` of the Closure
    words,   ///< the pointer at byte `where` of `Host::words`
  };

  const void* global;
  Base base;
  std::int64_t where, offset;
  std::int64_t size; ///< or 0 for the address itself
  std::int64_t word; ///< of `Host::words`, at which the value lands
};

/// Some bytes of the Closure, or of `Host::words`.
struct Input {
  Capture::Base base;
  std::int64_t offset, size;
};

/// A function `contribute` of some BasicReduction, which the host calls in the code's stead.
struct Contributor {
  void (*call)(void* reduction, const void* term);
  std::int64_t term_size;
};

/// One such call, in the log that follows the Status. Its term comes next, padded to whole words.
struct Contribution {
  std::uint64_t contributor, reduction;
};

constexpr std::uint64_t logged_size(std::uint64_t term_size) {
  return sizeof(Contribution) + (term_size + 7) / 8 * 8;
}

struct Code {
  const char* ptx;      ///< null if the function cannot run on a device
  const char* name;     ///< of the kernel in it, which profilers show
  const char* obstacle; ///< then why, as in "it calls 'printf'"
  const Capture* captures;
  std::int64_t capture_count;
  std::int64_t may_give_up; ///< where it would throw, or lacks a page
  std::int64_t reads_pages;
  /// Whether it gives up depends only on its Job, on what it reads through `steady_on_device`, and
  /// on the `inputs`.
  std::int64_t is_steady;
  const Input* inputs;
  std::int64_t input_count;
  const Contributor* contributors; ///< null if it calls none
};

/// Other reads of the host's memory go through copies of its pages, which a hash table finds.
struct Page {
  static constexpr std::uint64_t size = 4096;

  std::uint64_t number;
  Pointer copy; ///< 0 in an empty entry
};

/// A thread that cannot go on sets this and ends. The launch then has no effect.
struct Status {
  std::uint64_t gave_up;
  std::uint64_t logged;                         ///< bytes
  std::array<std::uint64_t, 126> missing_pages; ///< some of them, each plus one
};

struct Host {
  Pointer status;
  Pointer pages;
  std::uint64_t page_mask;
  std::uint64_t log_size;
  std::array<std::uint64_t, 64> words;
};

} // namespace hpcweave::gpu
