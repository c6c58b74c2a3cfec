/// The part of digest.hpp that is compiled once.
#pragma once

#include <hpcweave/weaving/layouts.hpp>

#include <typeinfo>

namespace hpcweave::weaving {

// What each unit does before `main`. All return true.

bool list_unit(const Layouts& unit);
bool list_global(const Layouts& unit, unsigned global, const volatile void* (*address)());
bool list_type(const Layouts& unit, const std::type_info* type, Key (*key)(), std::size_t size);
bool list_function(Key name, void (*function)());

/// From now on, a pointer into this array stands for all of it, if code indexes such pointers.
void list_array(const volatile void* first, std::size_t bytes);
/// Likewise for a block from `new[]`, which nothing adjoins.
void list_allocation(const volatile void* first, std::size_t bytes);
/// Likewise for a block from `malloc`, which it clears. Gives `first`.
void* list_and_clear(void* first, std::size_t bytes);
/// Likewise for the elements of a std::vector, which may grow to fill `room`.
void list_vector(const void* vector, const void* first, std::size_t bytes, std::size_t room);

/// A dangling pointer must not lead digests to whatever comes next at its address. So a listed
/// block is kept for a while, and then given to `release`. False if the caller has to free it.
bool retire(const volatile void* first, void (*release)(void*));

// C's functions, for blocks that are listed.

void* listed_realloc(void* old, std::size_t bytes) noexcept;
int listed_posix_memalign(void** first, std::size_t alignment, std::size_t bytes) noexcept;
void free_or_retire(void* first) noexcept;

/// One type as one piece of code reads it.
class Reader;
const Reader* find_reader(const Layouts& unit, Key key, std::size_t size);
/// A null `reader` gives zero.
std::uint64_t digest_object(const Reader* reader, const volatile void* object);

constexpr std::uint64_t mix(std::uint64_t digest, std::uint64_t more) {
  digest = (digest ^ more) * 0x9e3779b97f4a7c15 + 1;
  return digest ^ digest >> 32;
}

} // namespace hpcweave::weaving
