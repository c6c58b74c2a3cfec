/// A pointer does not say how far its array reaches. So the weaver puts these around the code that
/// takes pointers into arrays, and around what the allocator cannot know of its blocks.
#pragma once

#include <hpcweave/weaving/digest_library.hpp>

#include <type_traits>
#include <utility>

namespace hpcweave::weaving {

/// The length of the array that is being made.
inline constinit thread_local std::size_t shared_count = 0;

template <class Count> constexpr Count counted(Count count) {
  if constexpr (std::is_convertible_v<Count, std::size_t>) shared_count = std::size_t(count);
  return count;
}

/// `listed_shared(std::make_shared<T[]>(counted(n)))`.
template <class Pointer> Pointer listed_shared(Pointer first) {
  weaving::list_allocation(first.get(), std::exchange(shared_count, 0) * sizeof *first.get());
  return first;
}

/// `listed_instances(new T[n])`, and likewise for `malloc` and `make_unique`.
template <class Pointer> constexpr Pointer listed_instances(Pointer first) {
  if constexpr (requires { first.get(); }) {
    weaving::listed_instances(first.get());
  } else if constexpr (std::is_pointer_v<Pointer>) {
    using Element = std::remove_all_extents_t<std::remove_pointer_t<Pointer>>;
    if constexpr (std::is_class_v<Element>)
      if (!__builtin_is_constant_evaluated()) weaving::list_instances(first, sizeof(Element));
  }
  return first;
}

/// `delete listed_object(pointer)`.
template <class Pointer> constexpr Pointer listed_object(Pointer object) {
  if (!__builtin_is_constant_evaluated()) weaving::list_object(object, sizeof *object);
  return object;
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
