#pragma once

#include <cstddef>
#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace hpcweave::usgrid::detail {

/// After work on so many `elements`, whose arrays are gone. The C library would keep their memory,
/// which fields cannot use.
inline void trim_heap([[maybe_unused]] std::size_t elements) {
#ifdef __GLIBC__
  constexpr std::size_t worthwhile = 1 << 18;
  if (elements >= worthwhile) malloc_trim(0);
#endif
}

} // namespace hpcweave::usgrid::detail
