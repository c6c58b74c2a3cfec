/// Measurements on which all tasks agree.
#pragma once

#include <hpcweave/dsl/lattice.hpp>

namespace hpcweave::tile {

/// This thread's processor time, which other jobs on the same core do not inflate.
std::int64_t thread_nanoseconds();
/// Collective. The longest that any task gives, in seconds.
double longest_time(Env& env, std::int64_t nanoseconds);
/// Collective. The seconds that all threads together take to read a byte of `store`, once it has
/// left their own caches.
double pace_of_memory(dsl::Lattice& grid, const Store& store);

} // namespace hpcweave::tile
