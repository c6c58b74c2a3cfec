#include <hpcweave/particle/detail/sieve.hpp>

#include <bit>
#include <cstring>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace hpcweave::particle::detail {
namespace {

constexpr int width = 4;
using Floats = float __attribute__((vector_size(width * sizeof(float))));
using Slots = Slot __attribute__((vector_size(width * sizeof(Slot))));

/// Bit k tells whether lane k of `a` is less than that of `b`.
unsigned lesser_lanes(Floats a, Floats b) {
  const auto less = a < b;
#ifdef __SSE__
  return _mm_movemask_ps(std::bit_cast<__m128>(less));
#else
  return (less[0] & 1) | (less[1] & 2) | (less[2] & 4) | (less[3] & 8);
#endif
}

/// For each result of `lesser_lanes`, the numbers of its set bits and how many they are.
struct SetBits {
  alignas(Slots) Slot numbers[1 << width][width] = {};
  Slot counts[1 << width] = {};

  constexpr SetBits() {
    for (unsigned mask = 0; mask < 1 << width; ++mask)
      for (unsigned bit = 0; bit < width; ++bit)
        if (mask >> bit & 1) numbers[mask][counts[mask]++] = bit;
  }
};
constexpr SetBits set_bits;

template <class Vector, class T> Vector load(const T* from) {
  Vector vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

/// Appends to `out` the numbers of the points in `run` for which `offset(axis, coordinates)` is
/// shorter than `reach` and their radius, and returns the new end.
template <bool HasRadii>
Slot* sift(const Cloud& all, SlotRange run, float reach, Slot* out, auto offset) {
  const float *xs = all.along[0].data(), *ys = all.along[1].data(), *zs = all.along[2].data();
  const float* radii = all.radii.data();
  Slots base = Slots{} + run.first;
  const auto keep = [&](Slot i, unsigned wanted) {
    const Floats x = offset(0, load<Floats>(xs + i)), y = offset(1, load<Floats>(ys + i)),
                 z = offset(2, load<Floats>(zs + i));
    const Floats limit = reach + (HasRadii ? load<Floats>(radii + i) : Floats{});
    const unsigned mask =
        lesser_lanes(x * x + y * y + z * z, Sieve::margin * limit * limit) & wanted;
    const Slots numbers = base + load<Slots>(set_bits.numbers[mask]);
    std::memcpy(out, &numbers, sizeof numbers);
    out += set_bits.counts[mask];
    base += width;
  };
  Slot first = run.first;
  const Slot last = first + run.count;
  for (; first + width <= last; first += width) keep(first, ~0U);
  keep(first, (1U << (last - first)) - 1);
  return out;
}

Slot* sift(const Cloud& all, SlotRange run, float reach, Slot* out, auto offset) {
  return all.has_radii ? sift<true>(all, run, reach, out, offset)
                       : sift<false>(all, run, reach, out, offset);
}

class PortableSieve final : public Sieve {
  Slot near_box(const Cloud& all, std::span<const SlotRange> runs, const Point& low,
                const Point& high, float reach, Cloud& near) const override {
    const auto from_box = [low, high](int axis, Floats point) {
      const Floats raised = point > low[axis] ? point : low[axis];
      return point - (raised < high[axis] ? raised : high[axis]);
    };
    Slot* const numbers = near.slots.data();
    Slot* end = numbers;
    for (const SlotRange run : runs) end = sift(all, run, reach, end, from_box);
    const auto count = Slot(end - numbers);
    for (Slot i = 0; i < count && all.has_radii; ++i) near.radii[i] = all.radii[numbers[i]];
    for (Slot i = 0; i < count; ++i) near.set(i, all.at(numbers[i]), all.slots[numbers[i]]);
    return count;
  }

  Slot* near_point(const Cloud& all, Slot count, const Point& centre, float reach,
                   Slot* out) const override {
    return sift(all, {0, count}, reach, out,
                [centre](int axis, Floats point) { return point - centre[axis]; });
  }
};

} // namespace

const Sieve& Sieve::portable() {
  static constexpr PortableSieve sieve;
  return sieve;
}

} // namespace hpcweave::particle::detail
