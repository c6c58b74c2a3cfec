/// Vectors for the library's own loops over terms.
#pragma once

#include <cstdint>

/// Compiles a function also for AVX2, as the library cannot know users' processors. The choice is
/// made as the program loads, which is too early for the thread sanitiser.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define HPCWEAVE_ANY_VECTORS [[gnu::target_clones("avx2", "default"), gnu::flatten]]
#else
#define HPCWEAVE_ANY_VECTORS
#endif

namespace hpcweave::detail {

inline constexpr int vector_length = 4;

// No function takes or returns these by value, since how it would depends on the processor.
using Vector [[gnu::vector_size(32)]] = double;
using Bits [[gnu::vector_size(32)]] = std::uint64_t;
using Words [[gnu::vector_size(32)]] = std::uint32_t;
using UnalignedVector [[gnu::vector_size(32), gnu::aligned(8), gnu::may_alias]] = double;

inline const UnalignedVector* vector_at(const double* first) {
  return reinterpret_cast<const UnalignedVector*>(first);
}

/// By halving.
inline double total_of(const Vector& terms) {
  return (terms[0] + terms[2]) + (terms[1] + terms[3]);
}

} // namespace hpcweave::detail
