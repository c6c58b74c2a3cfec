// Lists the blocks that the program's objects allocate, woven or not. The linker's `--wrap` sends
// their calls here, and ours on to whichever allocator the program has.
#include "arrays.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <memory>
#include <new>

#define HPCWEAVE_WRAPPED(result, name, symbol, parameters)                                         \
  result real_##name parameters __asm__("__real_" #symbol);                                        \
  [[gnu::weak]] result wrapped_##name parameters __asm__("__wrap_" #symbol);                       \
  result wrapped_##name parameters

namespace hpcweave::weaving {
namespace {

/// The pages of a larger block are given back instead, and so stay untouched until they are used.
constexpr std::size_t most_bytes_cleared = std::size_t{32} << 20;

void clear(std::byte* first, std::size_t bytes) {
  void* pages = first;
  std::size_t rest = bytes;
  const auto page = std::size_t(sysconf(_SC_PAGESIZE));
  if (bytes > most_bytes_cleared && std::align(page, page, pages, rest) &&
      madvise(pages, rest - rest % page, MADV_DONTNEED) == 0) {
    std::memset(first, 0, bytes - rest);
    std::memset(first + bytes - rest % page, 0, rest % page);
  } else {
    std::memset(first, 0, bytes);
  }
}

/// A digest takes in all of a block, though the code may set and read only a part.
void* listed(void* first, std::size_t bytes, std::size_t bytes_with_values = 0) {
  if (!first || !lists_blocks()) return first;
  if (bytes_with_values < bytes)
    clear(static_cast<std::byte*>(first) + bytes_with_values, bytes - bytes_with_values);
  list_block(first, bytes);
  return first;
}

/// Where the C++ library is linked statically, its own calls of `malloc` come here too.
template <class... Arguments> void* unlisted(void* (*allocate)(Arguments...), Arguments... given) {
  const Unlisted inner_calls;
  return allocate(given...);
}

} // namespace

HPCWEAVE_WRAPPED(void*, malloc, malloc, (std::size_t bytes)) {
  return listed(real_malloc(bytes), bytes);
}

HPCWEAVE_WRAPPED(void*, calloc, calloc, (std::size_t count, std::size_t size)) {
  return listed(real_calloc(count, size), count * size, count * size);
}

HPCWEAVE_WRAPPED(void*, realloc, realloc, (void* old, std::size_t bytes)) {
  const std::optional<std::size_t> kept = old ? unlist_block(old) : 0;
  void* first = real_realloc(old, bytes);
  return kept ? listed(first, bytes, *kept) : first;
}

HPCWEAVE_WRAPPED(void*, aligned_alloc, aligned_alloc, (std::size_t alignment, std::size_t bytes)) {
  return listed(real_aligned_alloc(alignment, bytes), bytes);
}

HPCWEAVE_WRAPPED(int, posix_memalign, posix_memalign,
                 (void** first, std::size_t alignment, std::size_t bytes)) {
  const int error = real_posix_memalign(first, alignment, bytes);
  if (error == 0) listed(*first, bytes);
  return error;
}

HPCWEAVE_WRAPPED(void, free, free, (void* first)) { retire(first, real_free); }

HPCWEAVE_WRAPPED(void*, new_object, _Znwm, (std::size_t bytes)) {
  return unlisted(real_new_object, bytes);
}

HPCWEAVE_WRAPPED(void*, new_array, _Znam, (std::size_t bytes)) {
  return listed(unlisted(real_new_array, bytes), bytes);
}

HPCWEAVE_WRAPPED(void, delete_object, _ZdlPv, (void* first)) { retire(first, real_delete_object); }

HPCWEAVE_WRAPPED(void, delete_array, _ZdaPv, (void* first)) { retire(first, real_delete_array); }

HPCWEAVE_WRAPPED(void, delete_sized_object, _ZdlPvm, (void* first, std::size_t bytes)) {
  if (may_be_listed(first))
    retire(first, real_delete_object, bytes);
  else
    real_delete_sized_object(first, bytes);
}

HPCWEAVE_WRAPPED(void, delete_sized_array, _ZdaPvm, (void* first, std::size_t bytes)) {
  if (may_be_listed(first))
    retire(first, real_delete_array, bytes);
  else
    real_delete_sized_array(first, bytes);
}

} // namespace hpcweave::weaving
