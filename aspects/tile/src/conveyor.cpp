#include "conveyor.hpp"

#include "paces.hpp"

#include <hpcweave/detail/cache.hpp>

#include <bit>
#include <cstring>

namespace hpcweave::tile {
namespace {

using hpcweave::detail::Cache, hpcweave::detail::cache_line, hpcweave::detail::prefetch;

/// In bytes: how far prefetches are ahead of copies, and about how much is copied before each run.
constexpr Index foresight = 4096, helping = 1024;
constexpr Index shortest_run = 16;

} // namespace

void Conveyor::add(Direction direction, Window from, Window to, Address shape,
                   std::size_t element_size) {
  const auto pitch = [](const Window& it) { return it.word_stride ? it.word_stride : it.stride.y; };
  const Index word = from.stride.x, length = shape.x * word;
  const Index rows = from.word_stride ? shape.y * Index(element_size) / word : shape.y;
  for (Index z = 0; z < shape.z; ++z)
    moves_.push_back(
        {from.at({0, 0, z}), to.at({0, 0, z}), length, rows, pitch(from), pitch(to), direction});
  all_ += shape.z * rows * std::max(length, cache_line);
}

dsl::Traversal Conveyor::share(Address shape, Index parts) {
  parts_ = std::min(parts_ + parts, Paces::parts);
  const Index lines = (all_ / cache_line + 1) * parts_ / Paces::parts;
  const Index due = lines * cache_line - copied_.done, rows = shape.y * shape.z;
  if (due < helping / 2) return {};
  const Index run =
      std::max(Index(std::bit_ceil(std::size_t(rows * shape.x * helping / due))), shortest_run);
  per_run_ = due / (rows * ((shape.x - 1) / run + 1));
  return {.run = run, .chore = this};
}

void Conveyor::finish() {
  while (copied_.done < all_) work_until(copied_.done + helping);
  moves_.clear();
  prefetched_ = copied_ = {};
  all_ = parts_ = 0;
}

template <class Visit>
[[gnu::always_inline]] inline void Conveyor::advance(Cursor& cursor, Index done,
                                                     const Visit& visit) const {
  auto [move, row, offset, now] = cursor;
  while (now < done && move < moves_.size()) {
    const Move& it = moves_[move];
    const Index wanted = (done - now + cache_line - 1) & -cache_line;
    const Index bytes = std::min(it.length - offset, wanted);
    visit(it, it.from + row * it.from_pitch + offset, it.to + row * it.to_pitch + offset, bytes);
    now += it.length < cache_line ? cache_line : bytes;
    offset += bytes;
    if (offset < it.length) continue;
    offset = 0;
    if (++row < it.rows) continue;
    row = 0;
    ++move;
  }
  cursor = {move, row, offset, now};
}

void Conveyor::work_until(Index done) {
  const auto fetch = [](const Move& move, std::byte* from, std::byte* to,
                        Index bytes) __attribute__((always_inline)) {
    prefetch<Cache::second>(move.direction == Direction::in ? from : to, bytes);
  };
  advance(prefetched_, done + foresight, fetch);
  advance(copied_, done, [](const Move&, std::byte* from, std::byte* to, Index bytes) {
    std::memcpy(to, from, bytes);
  });
}

} // namespace hpcweave::tile
