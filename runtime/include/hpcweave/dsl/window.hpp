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
  /// Zero if each element lies in one piece. Else it is cut into words of `|stride.x|` bytes, which
  /// lie this far apart; see components.hpp.
  Index word_stride = 0;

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
    return {at(local), stride * direction, word_stride};
  }
  /// The word of that number in each element, for words of `size` bytes.
  Window word(Index number, std::size_t size) const {
    return {origin + number * (word_stride != 0 ? word_stride : Index(size)), stride};
  }
};

/// How a Store lays out its elements, and so how a sweep expects them in any other memory.
struct ElementFormat {
  /// Each element in one piece.
  constexpr ElementFormat(std::size_t size) : size(size), word(size) {}
  /// `word` is `size`, or else 4 or 8.
  constexpr ElementFormat(std::size_t size, std::size_t word) : size(size), word(word) {}
  bool operator==(const ElementFormat&) const = default;

  bool is_split() const { return word != size; }
  Index words() const { return Index(size / word); }
  /// Planes of `rows` rows, in which each word has `pitch` bytes.
  Window window(void* data, Index pitch, Index rows) const {
    const Index row = pitch * words();
    return {static_cast<std::byte*>(data), {Index(word), row, row * rows}, is_split() ? pitch : 0};
  }
  /// Without gaps.
  Window packed(void* data, Address shape) const {
    return window(data, shape.x * Index(word), shape.y);
  }

  std::size_t size, word; ///< in bytes
};

/// Copies the elements in `shape` between two windows that do not overlap, in any formats.
HPCWEAVE_PARALLEL_SAFE void copy(Window from, Window to, Address shape, std::size_t element_size);
/// Copies the element at the origin of `from` to `value`.
HPCWEAVE_PARALLEL_SAFE void read_element(Window from, void* value, std::size_t element_size);

} // namespace hpcweave
