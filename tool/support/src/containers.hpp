/// Finds the elements of libstdc++'s containers without knowing their C++ types.
#pragma once

#include "reader.hpp"

#include <array>
#include <bit>
#include <cstring>

namespace hpcweave::weaving {

using Address = const std::byte*;

template <class Value = Address> Value load(Address from) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a pointer is what is loaded
  std::array<std::byte, sizeof(Value)> bytes;
  std::memcpy(bytes.data(), from, bytes.size());
  return std::bit_cast<Value>(bytes);
}

/// The elements of a deque, a ring, a chain or a tree.
std::vector<Address> linked_elements(const Selection& container, Address object);
/// How far before each element of a ring, a chain or a tree its node starts.
std::size_t size_of_links(const Selection& container);

struct FunctionTarget {
  const std::type_info* type = nullptr;
  Address object = nullptr;
};

/// Empty if the std::function is.
FunctionTarget target_of(const Selection& function, Address object);
/// Likewise for a std::any.
FunctionTarget content_of(const Selection& any, Address object);

/// What the iterator of a chain or a tree points to. Null at the end.
Address element_at(const Selection& iterator, Address node);

/// Whether a shared_ptr still owns the object that has these counts.
inline bool is_owned(Address counts) { return counts && load<int>(counts + sizeof(Address)) > 0; }

} // namespace hpcweave::weaving
