/// Random numbers that depend on a seed, an element and a step, and not on who draws them or when.
///
///   Random random(seed, particle.id, step);   // a local of the kernel
///   velocity += kick * random.normal();
#pragma once

#include <array>
#include <cstdint>

namespace hpcweave {
namespace detail {

/// Philox4x64-10 (Salmon, Moraes, Dror and Shaw, 2011) with the key {seed, 0}.
[[gnu::const]] std::array<std::uint64_t, 4> philox(std::uint64_t seed, std::uint64_t c0,
                                                   std::uint64_t c1, std::uint64_t c2);
/// The Box-Muller transform of two numbers in [0, 1).
[[gnu::const]] double to_normal(double first, double second);

} // namespace detail

/// An endless stream for each triple. It also serves the distributions of <random>.
class Random {
public:
  using result_type = std::uint64_t;

  Random(std::uint64_t seed, std::uint64_t element, std::uint64_t step = 0)
      : seed_(seed), element_(element), step_(step) {}

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return ~result_type{0}; }
  result_type operator()() {
    if (drawn_ % 4 == 0) batch_ = detail::philox(seed_, drawn_ / 4, element_, step_);
    return batch_[drawn_++ % 4];
  }

  /// In [0, 1).
  double uniform() { return double((*this)() >> 11) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  /// With mean 0 and variance 1.
  double normal() {
    const double first = uniform();
    return detail::to_normal(first, uniform());
  }

private:
  std::uint64_t seed_, element_, step_, drawn_ = 0;
  std::array<std::uint64_t, 4> batch_{};
};

} // namespace hpcweave
