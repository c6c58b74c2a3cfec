/// A pointer does not say how far its array reaches. So the weaver puts these around the code that
/// allocates arrays, or takes pointers into them, if digests will follow pointers of that type.
#pragma once

#include <hpcweave/weaving/digest_library.hpp>

#include <new>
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

/// `listed_elements(new T[n]{...}, n)`, and likewise for smart pointers.
template <class Pointer, class Count>
constexpr Pointer listed_elements(Pointer first, Count count) {
  if (__builtin_is_constant_evaluated()) return first;
  if constexpr (std::is_pointer_v<Pointer>)
    weaving::list_allocation(first, std::size_t(count) * sizeof *first);
  else
    weaving::list_allocation(first.get(), std::size_t(count) * sizeof *first.get());
  return first;
}

/// `listed_elements(new T[factor(n)]())`.
template <class Pointer> constexpr Pointer listed_elements(Pointer first) {
  if (__builtin_is_constant_evaluated()) return first;
  return weaving::listed_elements(std::move(first), std::exchange(allocated_count, 1));
}

/// `listed_bytes(malloc(factor(n)))`. It clears the bytes.
inline void* listed_bytes(void* first) {
  return weaving::list_and_clear(first, std::exchange(allocated_count, 1));
}

/// `delete[] unless_retired(first)`.
template <class Pointer> constexpr Pointer unless_retired(Pointer first) {
  using Element = std::remove_all_extents_t<std::remove_pointer_t<Pointer>>;
  if constexpr (std::is_pointer_v<Pointer> && std::is_trivially_destructible_v<Element> &&
                alignof(Element) <= __STDCPP_DEFAULT_NEW_ALIGNMENT__ &&
                !requires { Element::operator new[](1); })
    if (!__builtin_is_constant_evaluated() &&
        weaving::retire(first, [](void* block) { ::operator delete[](block); }))
      return nullptr;
  return first;
}

template <class Container> void list_elements(Container& container) {
  if constexpr (std::is_bounded_array_v<Container>) {
    weaving::list_array(container, sizeof container);
  } else if constexpr (std::is_pointer_v<Container>) {
    if constexpr (requires { container->size(); }) weaving::list_elements(*container);
  } else if constexpr (requires { container.size() * sizeof *container.data(); }) {
    const std::size_t size = sizeof *container.data(), bytes = container.size() * size;
    if constexpr (requires { container.c_str(); })
      weaving::list_array(container.data(), bytes + size);
    else if constexpr (requires { container.capacity(); })
      weaving::list_vector(&container, container.data(), bytes, container.capacity() * size);
    else
      weaving::list_array(container.data(), bytes);
  } else if constexpr (requires { container.cshift(1); }) { // a valarray
    if (container.size() > 0)
      weaving::list_allocation(&container[0], container.size() * sizeof container[0]);
  }
}

/// `listed_view(table).data()`. Whatever is no array or contiguous container, nor a pointer to such
/// a container, just passes through.
template <class Container> constexpr Container&& listed_view(Container&& container) {
  if (!__builtin_is_constant_evaluated()) weaving::list_elements(container);
  return static_cast<Container&&>(container);
}

} // namespace hpcweave::weaving
