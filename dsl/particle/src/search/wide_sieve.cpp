// The sieve for AVX-512, which packs the lanes that are kept in one instruction. The library is
// built for any processor, so only these functions may use it.
#include <hpcweave/particle/detail/sieve.hpp>

#ifdef __x86_64__
#include <immintrin.h>

#define HPCWEAVE_WIDE [[gnu::target("avx512f,popcnt")]]
#endif

namespace hpcweave::particle::detail {

#ifdef __x86_64__
namespace {

constexpr Slot width = 16;
using Floats = __m512;
using Slots = Slot __attribute__((vector_size(width * sizeof(Slot))));

/// The lanes that hold a point, when so many are left.
__mmask16 lanes_for(Slot left) { return __mmask16(left < width ? (1U << left) - 1 : ~0U); }

HPCWEAVE_WIDE __mmask16 shorter(__mmask16 among, Floats x, Floats y, Floats z, Floats reach) {
  return _mm512_mask_cmp_ps_mask(among, x * x + y * y + z * z, Sieve::margin * reach * reach,
                                 _CMP_LT_OQ);
}

// To pack in a register and store all lanes is much faster than to pack into memory, on Zen 4.
HPCWEAVE_WIDE void pack(float* to, __mmask16 kept, Floats values) {
  _mm512_storeu_ps(to, _mm512_maskz_compress_ps(kept, values));
}
HPCWEAVE_WIDE void pack(Slot* to, __mmask16 kept, __m512i values) {
  _mm512_storeu_si512(to, _mm512_maskz_compress_epi32(kept, values));
}

HPCWEAVE_WIDE Floats beyond(Floats point, float low, float high) {
  const Floats raised = point > low ? point : low;
  return point - (raised < high ? raised : high);
}

template <bool HasRadii>
HPCWEAVE_WIDE Slot copy_near(const Cloud& all, std::span<const SlotRange> runs, Cloud::Point low,
                             Cloud::Point high, float reach, Cloud& near) {
  const float *xs = all.along[0].data(), *ys = all.along[1].data(), *zs = all.along[2].data();
  float *to_x = near.along[0].data(), *to_y = near.along[1].data(), *to_z = near.along[2].data();
  const Slot* slots = all.slots.data();
  Slot* to_slots = near.slots.data();
  Slot count = 0;
  for (const SlotRange run : runs)
    for (Slot i = run.first, last = i + run.count; i < last; i += width) {
      const Floats x = _mm512_loadu_ps(xs + i), y = _mm512_loadu_ps(ys + i),
                   z = _mm512_loadu_ps(zs + i);
      const Floats radii = HasRadii ? _mm512_loadu_ps(&all.radii[i]) : Floats{};
      const __mmask16 kept =
          shorter(lanes_for(last - i), beyond(x, low[0], high[0]), beyond(y, low[1], high[1]),
                  beyond(z, low[2], high[2]), radii + reach);
      pack(to_x + count, kept, x), pack(to_y + count, kept, y), pack(to_z + count, kept, z);
      pack(to_slots + count, kept, _mm512_loadu_si512(slots + i));
      if constexpr (HasRadii) pack(&near.radii[count], kept, radii);
      count += __builtin_popcount(kept);
    }
  return count;
}

template <bool HasRadii>
HPCWEAVE_WIDE Slot* number_near(const Cloud& all, Slot count, Cloud::Point centre, float reach,
                                Slot* out) {
  const float *xs = all.along[0].data(), *ys = all.along[1].data(), *zs = all.along[2].data();
  Slots numbers{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  for (Slot i = 0; i < count; i += width, numbers += width) {
    const Floats radii = HasRadii ? _mm512_loadu_ps(&all.radii[i]) : Floats{};
    const __mmask16 kept = shorter(lanes_for(count - i), _mm512_loadu_ps(xs + i) - centre[0],
                                   _mm512_loadu_ps(ys + i) - centre[1],
                                   _mm512_loadu_ps(zs + i) - centre[2], radii + reach);
    pack(out, kept, __m512i(numbers));
    out += __builtin_popcount(kept);
  }
  return out;
}

class WideSieve final : public Sieve {
  Slot near_box(const Cloud& all, std::span<const SlotRange> runs, const Point& low,
                const Point& high, float reach, Cloud& near) const override {
    return all.has_radii ? copy_near<true>(all, runs, low, high, reach, near)
                         : copy_near<false>(all, runs, low, high, reach, near);
  }

  Slot* near_point(const Cloud& all, Slot count, const Point& centre, float reach,
                   Slot* out) const override {
    return all.has_radii ? number_near<true>(all, count, centre, reach, out)
                         : number_near<false>(all, count, centre, reach, out);
  }
};

} // namespace
#endif

const Sieve& Sieve::fastest() {
#ifdef __x86_64__
  static constexpr WideSieve wide;
  if (__builtin_cpu_supports("avx512f")) return wide;
#endif
  return portable();
}

} // namespace hpcweave::particle::detail
