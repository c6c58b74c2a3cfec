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
