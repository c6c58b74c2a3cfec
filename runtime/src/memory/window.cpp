#include <hpcweave/detail/cache.hpp>
#include <hpcweave/dsl/window.hpp>

#include <cstdlib>
#include <cstring>

namespace hpcweave {
namespace {

constexpr std::size_t page = 4096;

/// Copies a plane of runs of `size` bytes; a `Size` other than 0 lets the compiler inline them.
template <std::size_t Size>
void copy_runs(Window from, Window to, Index rows, Index planes, std::size_t size) {
  // A run within a page is over before the processor's own prefetcher has got ahead.
  const Index ahead = Size != 0 ? 16 : size <= page ? 1 : rows;
  for (Index z = 0; z < planes; ++z) {
    const std::byte* source = from.at({0, 0, z});
    std::byte* target = to.at({0, 0, z});
    for (Index y = 0; y < rows; ++y) {
      if (y + ahead < rows) {
        detail::prefetch(source + (y + ahead) * from.stride.y, Index(size));
        detail::prefetch(target + (y + ahead) * to.stride.y, Index(size));
      }
      std::memcpy(target + y * to.stride.y, source + y * from.stride.y, Size ? Size : size);
    }
  }
}

void copy_runs(Window from, Window to, Index rows, Index planes, std::size_t size) {
  switch (size) {
  case 1: return copy_runs<1>(from, to, rows, planes, size);
  case 4: return copy_runs<4>(from, to, rows, planes, size);
  case 8: return copy_runs<8>(from, to, rows, planes, size);
  case 16: return copy_runs<16>(from, to, rows, planes, size);
  case 24: return copy_runs<24>(from, to, rows, planes, size);
  case 32: return copy_runs<32>(from, to, rows, planes, size);
  default: return copy_runs<0>(from, to, rows, planes, size);
  }
}

void copy_whole(Window from, Window to, Address shape, std::size_t element_size) {
  if (from.stride.x == Index(element_size) && to.stride.x == from.stride.x)
    return copy_runs(from, to, shape.y, shape.z, shape.x * element_size);
  for (Index x = 0; x < shape.x; ++x)
    copy_runs(from.from({x, 0, 0}), to.from({x, 0, 0}), shape.y, shape.z, element_size);
}

/// Row by row, so that each is fetched once for all its words.
template <std::size_t Word> void copy_words(Window from, Window to, Address shape, Index words) {
  const bool has_runs = shape.x > 2 && from.stride.x == Word && to.stride.x == Word;
  const bool prefetches = from.word_stride != 0 && to.word_stride != 0;
  for (Index z = 0; z < shape.z; ++z)
    for (Index y = 0; y < shape.y; ++y)
      for (Index word = 0; word < words; ++word) {
        const std::byte* source = from.word(word, Word).at({0, y, z});
        std::byte* target = to.word(word, Word).at({0, y, z});
        if (prefetches && y + 1 < shape.y) {
          detail::prefetch<detail::Cache::second>(source + from.stride.y, shape.x * Index(Word));
          detail::prefetch<detail::Cache::second>(target + to.stride.y, shape.x * Index(Word));
        }
        if (has_runs)
          std::memcpy(target, source, shape.x * Word);
        else
          for (Index x = 0; x < shape.x; ++x)
            std::memcpy(target + x * to.stride.x, source + x * from.stride.x, Word);
      }
}

} // namespace

void copy(Window from, Window to, Address shape, std::size_t element_size) {
  if (shape.x <= 0) return;
  if (from.word_stride == 0 && to.word_stride == 0)
    return copy_whole(from, to, shape, element_size);
  const Index word = std::abs((from.word_stride != 0 ? from : to).stride.x);
  (word == 4 ? copy_words<4> : copy_words<8>)(from, to, shape, Index(element_size) / word);
}

void read_element(Window from, void* value, std::size_t element_size) {
  if (from.word_stride == 0)
    std::memcpy(value, from.origin, element_size);
  else
    copy(from, Window::dense(value, element_size), ones, element_size);
}

} // namespace hpcweave
