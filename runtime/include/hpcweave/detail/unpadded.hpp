/// Whether every byte of a type is known to be part of its value.
#pragma once

#include <type_traits>
#include <utility>

namespace hpcweave::detail {

/// True of numbers, of structs of integers without gaps, and of vectors that have a `size`.
template <class T> constexpr bool is_unpadded() {
  if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) <= sizeof(double);
  } else if constexpr (requires(T row) {
                         row[0];
                         std::integral_constant<std::size_t, T{}.size()>();
                       }) {
    using Item = std::remove_cvref_t<decltype(std::declval<T&>()[0])>;
    return sizeof(T) == T{}.size() * sizeof(Item) && is_unpadded<Item>();
  } else {
    return std::has_unique_object_representations_v<T>;
  }
}

} // namespace hpcweave::detail
