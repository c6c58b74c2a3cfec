/// The phrases that the check of a unit and the link-time check share.
#pragma once

#include <cstddef>

namespace hpcweave::safety {

inline constexpr std::size_t max_callers_shown = 8;
inline constexpr const char* in_a_kernel = " inside a kernel, where blocks run concurrently";
inline constexpr const char* unnamed_memory = "memory that all blocks share";
inline constexpr const char* cannot_check = "cannot check this call inside a kernel: ";
inline constexpr const char* write_remedy =
    "make it a local of the kernel, a field, or a reduction such as hpcweave::Sum<double>";
inline constexpr const char* or_vouch =
    ", or if it writes nothing shared and gives every rank and thread the same result, mark the "
    "statement HPCWEAVE_PARALLEL_SAFE";

} // namespace hpcweave::safety
