// The particle-in-cell workload: warm ions among Boltzmann electrons, in a periodic square whose
// cells are a Debye length wide. A step finds the potential from (1 - ∇²)φ = n - 1 by Jacobi
// sweeps, takes its gradient, and then pushes and deposits the ions with linear weights.
#pragma once

#include "workload.hpp"

#include <array>
#include <cmath>

namespace plasma {

constexpr double dt = 0.1;
constexpr int sweeps = 20;

/// In (0, 1), by SplitMix64.
inline double uniform(long particle, int number) {
  std::uint64_t z = std::uint64_t(4 * particle + number + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return (double((z ^ z >> 31) >> 12) + 0.5) * 0x1p-52;
}

/// x, y and their velocities, which are Maxwellian.
inline std::array<double, 4> initial(long particle, long n) {
  const double speed = std::sqrt(-2 * std::log(uniform(particle, 2)));
  const double angle = 2 * M_PI * uniform(particle, 3);
  return {double(n) * uniform(particle, 0), double(n) * uniform(particle, 1),
          speed * std::cos(angle), speed * std::sin(angle)};
}

inline double relaxed(double source, double east, double west, double north, double south) {
  return 0.2 * (source + east + west + north + south);
}

/// The two programs add deposits in different orders, so `energy` has few digits.
inline void report(long particles, long steps, double seconds, double energy) {
  std::printf("nanoseconds %.3f energy %.6e\n", 1e9 * seconds / double(particles * steps), energy);
}

} // namespace plasma
