/// The processor's caches, and hints to fetch them early.
#pragma once

#include <hpcweave/geometry.hpp>
#include <hpcweave/parallel_safe.hpp>

namespace hpcweave::detail {

inline constexpr Index cache_line = 64;

/// In bytes, for one processor. Usual sizes stand in for any that the system does not know.
struct CacheSizes {
  Index first, second, share_of_third;
};
const CacheSizes& cache_sizes();

enum class Cache { second = 2, first = 3 };

/// Asks for the lines of `bytes` bytes, which need not be mapped. GCC deletes the calls of a
/// function that only prefetches unless it is inlined first, so such callers need the same
/// attribute.
template <Cache Level = Cache::first>
[[gnu::always_inline]] HPCWEAVE_PARALLEL_SAFE inline void prefetch(const void* start, Index bytes) {
  for (Index byte = 0; byte < bytes; byte += cache_line)
    __builtin_prefetch(static_cast<const char*>(start) + byte, 0, int(Level));
}

} // namespace hpcweave::detail
