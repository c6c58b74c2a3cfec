/// Writes a checkpoint beside the last one, and puts it in that one's place once it is on disk.
#pragma once

#include "header.hpp"
#include "log.hpp"

namespace hpcweave::checkpoint {

/// Collective. Saves all Stores, and the `log` of the lead task, under a `header` that has no parts
/// yet. Returns their bytes. Throws on every task or on none, and then `path` is as it was.
std::uint64_t save(const std::string& path, Header header, const Log& log, Task task,
                   const Collectives& tasks);

} // namespace hpcweave::checkpoint
