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
/// For a variable that the unit cannot name, a function that it cannot see into, or an initialiser
/// that it cannot have call `note_initialised`. `text` is that of the blind spot which this is,
/// unless another unit lists the variable or the function, or the initialiser reads only constants.
bool list_out_of_reach(Key key, const char* text);

/// A variable of the environment is listed as this, a hash of its present value. Only digests call
/// it.
const volatile void* setting(const char* name);

/// Before a local static is initialised. What that allocates is listed, even in a kernel.
bool begin_late_global();
/// For one that has just been initialised. Some processes may never get there, so it
/// counts only once it has changed.
bool list_late_global(const Layouts& unit, unsigned global, const volatile void* address);
/// Likewise. Processes agree on its first value as long as what its `initialiser` reads is
/// constant.
bool note_initialised(const Layouts& unit, Key initialiser);

/// From now on, a pointer into this array stands for all of it, if code indexes such pointers.
void list_array(const volatile void* first, std::size_t bytes);
/// Likewise for one that nothing adjoins.
void list_allocation(const volatile void* first, std::size_t bytes);
/// Likewise for the elements of a std::vector, which may grow to fill `room`.
void list_vector(const void* vector, const void* first, std::size_t bytes, std::size_t room);
/// Blocks from `malloc` and `new[]` list themselves. This says that one holds objects of a class,
/// so that a pointer to a member does not stand for the block.
void list_instances(const volatile void* first, std::size_t instance_size);
/// Once it is deleted, pointers to it do not count.
void list_object(const volatile void* object, std::size_t bytes);
/// A `void*` with this value was made from the pointer type that has `key`.
void list_erased(const Layouts& unit, Key (*key)(), const volatile void* pointer);

/// One type as one piece of code reads it.
class Reader;
const Reader* find_reader(const Layouts& unit, Key key, std::size_t size);
/// A null `reader` is a blind spot.
std::uint64_t digest_object(const Reader* reader, const volatile void* object);

constexpr std::uint64_t mix(std::uint64_t digest, std::uint64_t more) {
  digest = (digest ^ more) * 0x9e3779b97f4a7c15 + 1;
  return digest ^ digest >> 32;
}

} // namespace hpcweave::weaving
