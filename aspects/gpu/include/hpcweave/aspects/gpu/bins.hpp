/// The bins of an array of reductions, on the device. Each starts as zeros. Any thread may `add` to
/// it, and afterwards the host has it `add_to` its own.
#pragma once

#include <hpcweave/aspects/gpu/lift.hpp>
#include <hpcweave/detail/digits.hpp>
#include <hpcweave/dsl/elementwise.hpp>

namespace hpcweave::gpu {

template <class Table> struct Bin;
template <class R> using BinOf = Bin<dsl::TableOf<R>>;

template <> struct Bin<hpcweave::detail::CountTable> {
  void add(std::uint64_t term, Address /*location*/) {
    __atomic_fetch_add(&sum, term, __ATOMIC_RELAXED);
  }
  void add_to(hpcweave::detail::CountTable& table, Index bin) const { table.add(bin, sum, {}); }

  std::uint64_t sum;
};

/// The digits of an ExactSum, never carried. Terms near the largest double, those that are not
/// finite, and over 2^30 in one bin are left to the host.
template <> struct Bin<hpcweave::detail::ExactTable> {
  using Digits = hpcweave::detail::Digits;
  static constexpr int digit_count = 63, least_exponent = -1074;

  void add(double term, Address /*location*/) {
    const Digits added(term);
    if (added.first + Digits::count > digit_count) hpcweave_gpu_give_up();
#pragma unroll
    for (int i = 0; i < Digits::count; ++i) {
      if (added.values[i] == 0) continue;
      const std::int64_t before =
          __atomic_fetch_add(digits.data() + added.first + i, added.values[i], __ATOMIC_RELAXED);
      if (std::abs(before) >> 62 != 0) hpcweave_gpu_give_up();
    }
  }
  void add_to(hpcweave::detail::ExactTable& table, Index bin) const {
    for (int i = 0; i < digit_count; ++i) {
      if (digits[i] == 0) continue;
      // Each half is a double exactly.
      const int exponent = least_exponent + i * Digits::bits;
      table.add(bin, std::ldexp(double(digits[i] & Digits::mask), exponent));
      table.add(bin, std::ldexp(double(digits[i] >> Digits::bits), exponent + Digits::bits));
    }
  }

  std::array<std::int64_t, digit_count> digits;
};

/// Most terms lose at a glance. The others take a lock.
template <class T, int Sign> struct Bin<hpcweave::detail::ExtremeTable<T, Sign>> {
  using Best = hpcweave::detail::Extreme<T, Sign>;

  void add(T term, Address location) {
    if constexpr (sizeof(T) > sizeof best_bits) hpcweave_gpu_give_up();
    do {
      if (Best::beats(best(), term)) return;
    } while (lock != 0 || __atomic_exchange_n(&lock, 1, __ATOMIC_RELAXED) != 0);
    ptx::fence();
    Best held{best(), Best::nowhere + Address{x, y, z}};
    held.add({term, location});
    best_bits = bits_of(held.best) ^ bits_of(Best::worst());
    const Address moved = held.location - Best::nowhere;
    x = moved.x;
    y = moved.y;
    z = moved.z;
    ptx::fence();
    __atomic_exchange_n(&lock, 0, __ATOMIC_RELAXED);
  }
  void add_to(hpcweave::detail::ExtremeTable<T, Sign>& table, Index bin) const {
    table.add(bin, best(), Best::nowhere + Address{x, y, z});
  }

  static std::uint64_t bits_of(T value) {
    std::uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, std::min(sizeof value, sizeof bits));
    return bits;
  }
  T best() const {
    const std::uint64_t bits = best_bits ^ bits_of(Best::worst());
    T value{};
    __builtin_memcpy(&value, &bits, std::min(sizeof value, sizeof bits));
    return value;
  }

  // These are differences from a `Best` without terms.
  volatile std::uint64_t best_bits;
  volatile Index x, y, z;
  volatile std::uint64_t lock;
};

template <class Table> void add_bin(const std::byte* from, dsl::Table& table, Index bin) {
  reinterpret_cast<const Bin<Table>*>(from)->add_to(static_cast<Table&>(table), bin);
}

} // namespace hpcweave::gpu

template <class R>
void hpcweave::dsl::BinTerms<R>::add(Index size, Index bin, TableOf<R>::Term term,
                                     Address location) const {
  if (bin < 0 || bin >= size) gpu::hpcweave_gpu_give_up();
  const Index thread = gpu::warp() * gpu::warp_size + gpu::lane();
  const Index copy = thread & (gpu::copies_of_bins(size, sizeof(gpu::BinOf<R>)) - 1);
  gpu::on_device<gpu::BinOf<R>>(address)[copy * size + bin].add(term, location);
}
