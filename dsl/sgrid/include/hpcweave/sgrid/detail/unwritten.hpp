/// How a build with HPCWEAVE_CHECKED finds reads of cells that were never written.
///
/// Fields start out full of a mark instead of zeros. It travels like any value, so ghost rings,
/// messages and checkpoints need know nothing of it. Elements under four bytes are not marked,
/// since programs use all their values.
#pragma once

#include <hpcweave/dsl/piece.hpp>
#include <hpcweave/store.hpp>

namespace hpcweave::sgrid::detail {

#ifdef HPCWEAVE_CHECKED
template <class T> inline constexpr bool is_marked = sizeof(T) >= 4;
#else
template <class T> inline constexpr bool is_marked = false;
#endif

void mark_unwritten(Store& store);
HPCWEAVE_PARALLEL_SAFE bool is_mark(const void* value, std::size_t size);

template <class T> bool is_unwritten([[maybe_unused]] const T& value) {
  if constexpr (is_marked<T>) return is_mark(&value, sizeof value);
  return false;
}

/// The line of the kernel that is computing `piece`, which has a `port`.
std::source_location site_of(const dsl::Piece& piece, std::size_t port);
[[noreturn]] HPCWEAVE_PARALLEL_SAFE void refuse_unwritten(const dsl::Piece& piece, std::size_t port,
                                                          Address cell, Address offset);

} // namespace hpcweave::sgrid::detail
