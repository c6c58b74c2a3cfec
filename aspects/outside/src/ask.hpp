/// The way of one call through the layers.
#pragma once

#include <hpcweave/aspects/outside/layers.hpp>

#include <cerrno>

namespace hpcweave::outside {

/// The layers that are installed.
inline constinit Ranks* ranks = nullptr;
inline constinit Record* record = nullptr;
/// Whether this thread's calls come in one order on all ranks and in all runs.
inline constinit thread_local bool is_main_thread = false;

inline bool is_follower() { return ranks != nullptr && ranks->is_follower(); }

/// A process that the program has forked is on its own.
bool is_forked_child();
/// Whether the calling thread has no layer to serve.
bool has_no_layers();
bool is_direct_from(const char* path, const void* caller);
/// Whether a call about `path` is the system's business alone. Inlined into each stand-in, so that
/// it sees who has called that.
[[gnu::always_inline]] inline bool is_direct(const char* path) {
  return is_direct_from(path, __builtin_return_address(0));
}

/// Of a call that has just returned `result`, and perhaps filled `data`.
inline Answer answer_of(std::int64_t result, ByteView data = {}) {
  if (result < 0) return {result, errno};
  return {.result = result, .data = Bytes(data.begin(), data.end())};
}
/// Sets errno as the call did.
inline std::int64_t result_of(const Answer& answer) {
  if (answer.result < 0) errno = answer.error;
  return answer.result;
}
/// Likewise, and copies the data.
std::int64_t result_of(const Answer& answer, void* data);

inline ByteView bytes_at(const void* first, std::size_t size) {
  return {static_cast<const std::byte*>(first), size};
}

Answer ask(const Call& call, const Perform& perform);
/// For a call on a descriptor of `file`.
Answer ask(OpenFile& file, int descriptor, Call call, const Perform& perform);
/// For a call that opens a descriptor with `flags`. The result is this rank's own descriptor.
Answer ask_to_open(const Call& call, int flags, const Perform& perform);

} // namespace hpcweave::outside
