/// Asks for the attributes of the next batch of particles, a few at a time, while the arithmetic of
/// this one would leave the memory idle.
#pragma once

#include <hpcweave/detail/cache.hpp>
#include <hpcweave/particle/detail/loops.hpp>

namespace hpcweave::coupling::detail {

class Lookahead {
public:
  /// For a piece of particles. The ports from `end` on hold no attributes.
  Lookahead(const dsl::Piece& piece, std::size_t end) {
    for (const dsl::Port& port : piece.ports.first(end)) {
      const auto known = std::span(arrays_).first(count_);
      const std::byte* values = port.out.origin ? port.out.origin : port.in.origin;
      if (&port.store->env().step() == piece.step && count_ < arrays_.size() &&
          std::ranges::find(known, values, &Array::values) == known.end())
        arrays_[count_++] = {values, Index(port.store->element_size())};
    }
  }

  /// Calls `work(i)` for each `i` below `count`, in the batch that starts at the slot `first`.
  HPCWEAVE_PART_OF_SWEEP void during(Index first, Index count, const auto& work) const {
    constexpr Index run = 16, batch = particle::detail::ParticleLoop::batch_size;
    for (Index start = 0; start < count; start += run) {
      for (const auto& [values, size] : std::span(arrays_).first(count_))
        hpcweave::detail::prefetch(values + (first + batch + start) * size, run * size);
      const Index end = std::min(start + run, count);
#pragma GCC unroll 4
      for (Index i = start; i < end; ++i) work(i);
    }
  }

private:
  struct Array {
    const std::byte* values;
    Index size; ///< of each
  };

  std::array<Array, 8> arrays_{};
  std::size_t count_ = 0;
};

} // namespace hpcweave::coupling::detail
