/// Typed access to elements that are stored by component: a row holds the first word of each of its
/// elements, then the second, and so on. A vector loop then finds one component of neighbouring
/// elements side by side.
#pragma once

#include <hpcweave/dsl/inlining.hpp>
#include <hpcweave/dsl/window.hpp>

#include <array>
#include <bit>
#include <utility>

namespace hpcweave::dsl {

/// A larger element stays whole, since a kernel's loops over it would not be unrolled.
inline constexpr std::size_t most_words = 32;

template <class T> class Components {
  using Word = std::conditional_t<alignof(T) == alignof(float), float, double>;
  // NOLINTNEXTLINE(bugprone-sizeof-expression): it counts only if T is split.
  static constexpr std::size_t words = sizeof(T) / sizeof(Word);

public:
  static constexpr bool is_split = (std::is_class_v<T> || std::is_union_v<T>) &&
                                   alignof(T) >= alignof(Word) && 1 < words && words <= most_words;
  /// The bytes from one element of a row to the next.
  static constexpr Index step = is_split ? sizeof(Word) : sizeof(T);
  static constexpr ElementFormat format{sizeof(T), step};

  /// `word_stride` is that of a Window in this format.
  HPCWEAVE_PART_OF_SWEEP HPCWEAVE_SELF_CONTAINED static T load(const std::byte* first,
                                                               [[maybe_unused]] Index word_stride) {
    if constexpr (is_split)
      return load(first, word_stride, std::make_index_sequence<words>());
    else
      return *reinterpret_cast<const T*>(first);
  }
  HPCWEAVE_PART_OF_SWEEP HPCWEAVE_SELF_CONTAINED static void
  store(std::byte* first, [[maybe_unused]] Index word_stride, const T& value) {
    if constexpr (is_split)
      store(first, word_stride, value, std::make_index_sequence<words>());
    else
      *reinterpret_cast<T*>(first) = value;
  }

  /// Calls `change(element, rest...)` on an element of a Window in any format.
  HPCWEAVE_PART_OF_SWEEP static void edit(std::byte* first, Index word_stride, const auto& change,
                                          const auto&... rest) {
    if constexpr (is_split) {
      if (word_stride == 0) word_stride = step;
      T value = load(first, word_stride);
      change(value, rest...);
      store(first, word_stride, value);
    } else {
      change(*reinterpret_cast<T*>(first), rest...);
    }
  }

private:
  using Words = std::array<Word, words>;

  template <std::size_t... I>
  HPCWEAVE_PART_OF_SWEEP static T load(const std::byte* first, Index word_stride,
                                       std::index_sequence<I...> /*words*/) {
    return std::bit_cast<T>(
        Words{*reinterpret_cast<const Word*>(first + Index(I) * word_stride)...});
  }
  template <std::size_t... I>
  HPCWEAVE_PART_OF_SWEEP static void store(std::byte* first, Index word_stride, const T& value,
                                           std::index_sequence<I...> /*words*/) {
    const auto parts = std::bit_cast<Words>(value);
    ((*reinterpret_cast<Word*>(first + Index(I) * word_stride) = parts[I]), ...);
  }
};

} // namespace hpcweave::dsl
