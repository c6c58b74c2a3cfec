/// The memory into which a thread gathers what one block reads.
#pragma once

#include <hpcweave/detail/cache.hpp>
#include <hpcweave/dsl/window.hpp>

#include <array>

namespace hpcweave::dsl {

/// Elements in `shape`, which last until this thread next asks for the buffer of that `port`.
inline Window buffer_of_port(std::size_t port, Address shape, ElementFormat format) {
  struct alignas(hpcweave::detail::cache_line) Line {
    std::array<std::byte, hpcweave::detail::cache_line> bytes;
  };
  thread_local std::vector<std::vector<Line>> buffers;
  if (buffers.size() <= port) buffers.resize(port + 1);
  std::vector<Line>& lines = buffers[port];
  const std::size_t needed = Box{{}, shape}.volume() * format.size / sizeof(Line) + 1;
  if (lines.size() < needed) lines.resize(needed);
  return format.packed(lines.data(), shape);
}

} // namespace hpcweave::dsl
