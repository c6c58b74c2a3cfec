/// Writes a checkpoint beside the last one, and puts it in that one's place once it is on disk.
#pragma once

#include "header.hpp"
#include "log.hpp"

namespace hpcweave::checkpoint {

/// What the lead task saves beside its blocks. The other tasks leave it empty.
struct Records {
  const Log *log = nullptr, *events = nullptr;
  Bytes notes = {};
  /// Runs just before the file takes the last one's place, and may throw.
  std::function<void()> before_commit = {};
};

/// Collective. Saves all Stores, and the `records`, under a `header` that has no parts yet. Returns
/// their bytes. Throws on every task or on none, and then `path` is as it was.
std::uint64_t save(const std::string& path, Header header, const Records& records, Task task,
                   const Collectives& tasks);

} // namespace hpcweave::checkpoint
