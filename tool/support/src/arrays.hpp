/// How far the arrays reach that the program has pointers into.
#pragma once

#include "containers.hpp"

#include <optional>

namespace hpcweave::weaving {

struct Array {
  std::span<const std::byte> bytes;
  bool is_deleted = false;
};

/// The listed array that `address` points into, or just past if that is unambiguous.
std::optional<Array> array_around(Address address);

/// A pointer that the code never follows may hold anything.
bool is_mapped(Address first, std::size_t bytes);

inline Address address_of(const volatile void* object) {
  return static_cast<Address>(const_cast<const void*>(object));
}

} // namespace hpcweave::weaving
