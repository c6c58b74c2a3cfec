/// A pointer does not say how far its array reaches. So the weaver puts these around the code that
/// allocates arrays, or takes pointers into them, if digests will follow pointers of that type.
#pragma once

#include <hpcweave/weaving/digest_library.hpp>

#include <cstring>
#include <type_traits>
#include <utility>

namespace hpcweave::weaving {

/// The product of the factors of the allocation that is under way.
inline constinit thread_local std::size_t allocated_count = 1;

template <class Count> constexpr Count factor(Count count) {
  if constexpr (std::is_convertible_v<Count, std::size_t>)
    if (!__builtin_is_constant_evaluated()) allocated_count *= std::size_t(count);
  return count;
}

/// `listed_elements(new T[factor(n)]())`, and likewise for smart pointers.
template <class Pointer> constexpr Pointer listed_elements(Pointer first) {
  if (__builtin_is_constant_evaluated()) return first;
  const std::size_t count = std::exchange(allocated_count, 1);
  if constexpr (std::is_pointer_v<Pointer>)
    weaving::list_array(first, count * sizeof *first);
  else
    weaving::list_array(first.get(), count * sizeof *first.get());
  return first;
}

/// `listed_bytes(malloc(factor(n)))`. It clears the bytes.
inline void* listed_bytes(void* first) {
  const std::size_t count = std::exchange(allocated_count, 1);
  if (first) weaving::list_array(std::memset(first, 0, count), count);
  return first;
}

/// `listed_view(table).data()`. Whatever is no array or contiguous container just passes through.
template <class Container> constexpr Container&& listed_view(Container&& container) {
  if (!__builtin_is_constant_evaluated()) {
    if constexpr (std::is_bounded_array_v<std::remove_reference_t<Container>>)
      weaving::list_array(container, sizeof container);
    else if constexpr (requires { container.size() * sizeof *container.data(); })
      weaving::list_array(container.data(), container.size() * sizeof *container.data());
  }
  return static_cast<Container&&>(container);
}

} // namespace hpcweave::weaving
