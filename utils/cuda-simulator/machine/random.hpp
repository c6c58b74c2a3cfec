/// The source of every choice of order, so that one seed repeats a run on any machine.
#pragma once

#include <cstdint>

namespace hpcweave::simulator {

/// Steele, Lea and Flood's SplitMix64.
class Random {
public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t below(std::uint64_t limit) {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return __uint128_t(z ^ (z >> 31)) * limit >> 64;
  }

private:
  std::uint64_t state_;
};

} // namespace hpcweave::simulator
