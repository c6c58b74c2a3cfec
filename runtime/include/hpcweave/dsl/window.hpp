/// Untyped views of three-dimensional arrays, so that moving data is compiled once for all types.
#pragma once

#include <hpcweave/geometry.hpp>
#include <hpcweave/parallel_safe.hpp>

#include <cstddef>

namespace hpcweave {

/// Memory addressed from a local origin. Strides are in bytes and may be negative.
struct Window {
  std::byte* origin = nullptr;
  Address stride;

  /// Elements of `element_size` bytes packed in `shape`, with x running fastest.
  static Window dense(void* data, std::size_t element_size, Address shape = ones) {
    const auto size = static_cast<Index>(element_size);
    return {static_cast<std::byte*>(data), {size, size * shape.x, size * shape.x * shape.y}};
  }
  /// A one-dimensional array.
  template <class T> static Window of(T* data) { return dense(data, sizeof(T)); }

  HPCWEAVE_PARALLEL_SAFE std::byte* at(Address local) const { return origin + dot(local, stride); }
  template <class T> HPCWEAVE_PARALLEL_SAFE T* as(Address local = {}) const {
    return reinterpret_cast<T*>(at(local));
  }
  /// The same memory seen from `local`, with the axes whose `direction` is -1 reversed.
  Window from(Address local, Address direction = ones) const {
    return {at(local), stride * direction};
  }
};

/// Copies the elements in `shape` between two windows that do not overlap.
HPCWEAVE_PARALLEL_SAFE void copy(Window from, Window to, Address shape, std::size_t element_size);

} // namespace hpcweave
