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

struct Code {
  const char* ptx;      ///< null if the function cannot run on a device
  const char* obstacle; ///< then why, as in "it calls 'printf'"
  const Capture* captures;
  std::int64_t capture_count;
  std::int64_t may_give_up; ///< where it would throw, or lacks a page
  std::int64_t reads_pages;
};

inline constexpr const char* kernel_name = "hpcweave_kernel";

/// Other reads of the host's memory go through copies of its pages, which a hash table finds.
struct Page {
  static constexpr std::uint64_t size = 4096;

  std::uint64_t number;
  Pointer copy; ///< 0 in an empty entry
};

/// A thread that cannot go on sets this and ends. The launch then has no effect.
struct Status {
  std::uint64_t gave_up;
  std::array<std::uint64_t, 127> missing_pages; ///< some of them, each plus one
};

struct Host {
  Pointer status;
  Pointer pages;
  std::uint64_t page_mask;
  std::array<std::uint64_t, 64> words;
};

} // namespace hpcweave::gpu
