/// The program's Stores, as a checkpoint sees them: by Env, and in order of construction.
#pragma once

#include "part.hpp"

#include <hpcweave/store.hpp>
#include <hpcweave/tasks.hpp>

namespace hpcweave::checkpoint {

std::vector<Store*> all_stores();

/// Collective. A checksum of the Stores that are unpadded, which is the same on any layout.
std::uint64_t checksum_of_stores(const Collectives& tasks);

/// Loads this task's blocks, and puts every Plan out of date. Throws if the Stores are not those of
/// `parts`, or a block is damaged.
void restore_stores(const File& file, const std::vector<Part>& parts);

} // namespace hpcweave::checkpoint
