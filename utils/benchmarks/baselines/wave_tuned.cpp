// The wave equation of samples/sgrid/wave.cpp as an expert writes it by hand: padded aligned rows,
// vector loops, leapfrog in place, and OpenMP over strips of rows whose nine planes stay in cache.
// Usage: wave_tuned N STEPS
#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>

#include "workload.hpp"

namespace {

constexpr long reach = 4;
constexpr double courant = 0.4;

struct Layout {
  long n;
  long row = (n + 2 * reach + 7) / 8 * 8;
  long plane = row * (n + 2 * reach);

  long size() const { return plane * (n + 2 * reach) + 2 * row; }
  long origin() const { return reach * (plane + row) + 8; }
};

void sweep_row(double* __restrict other, const double* __restrict u, long row, long plane, long n) {
#pragma omp simd
  for (long x = 0; x < n; ++x) {
    const auto around = [&](long r) {
      return (u[x + r] + u[x - r]) + (u[x + r * row] + u[x - r * row]) +
             (u[x + r * plane] + u[x - r * plane]);
    };
    const double laplacian = -205.0 / 24 * u[x] + 8.0 / 5 * around(1) - 1.0 / 5 * around(2) +
                             8.0 / 315 * around(3) - 1.0 / 560 * around(4);
    other[x] = 2 * u[x] - other[x] + courant * courant * laplacian;
  }
}

// Copies a row that is still in cache to its periodic images.
void wrap_row(double* values, long y, long z, const Layout& grid) {
  const long n = grid.n;
  std::copy_n(values, reach, values + n);
  std::copy_n(values + n - reach, reach, values - reach);
  if (y < reach) std::copy_n(values, n, values + n * grid.row);
  if (y >= n - reach) std::copy_n(values, n, values - n * grid.row);
  if (z < reach) std::copy_n(values, n, values + n * grid.plane);
  if (z >= n - reach) std::copy_n(values, n, values - n * grid.plane);
}

template <class Visit> void for_each_row(const Layout& grid, const Visit& visit) {
  constexpr long strip = 16;
#pragma omp parallel for
  for (long first = 0; first < grid.n; first += strip)
    for (long z = 0; z < grid.n; ++z)
      for (long y = first; y < std::min(first + strip, grid.n); ++y)
        visit(y * grid.row + z * grid.plane, y, z);
}

void fill(double* values, const Layout& grid, double time) {
  const auto position = [h = 1 / double(grid.n)](long i) { return (double(i) + 0.5) * h; };
  for_each_row(grid, [&](long start, long y, long z) {
    for (long x = 0; x < grid.n; ++x)
      values[start + x] =
          std::sin(2 * std::numbers::pi *
                   (position(x) - position(y) + 2 * position(z) - std::sqrt(6.0) * time));
    wrap_row(values + start, y, z, grid);
  });
}

} // namespace

int main(int argc, char** argv) {
  if (argc != 3 || std::stol(argv[1]) < reach)
    return std::fputs("usage: wave_tuned N STEPS, with N at least 4\n", stderr), 2;
  const long n = std::stol(argv[1]), steps = std::stol(argv[2]), stagger = 256;
  const Layout grid{n};
  const auto buffer_a = workload::allocate<double>(grid.size());
  const auto buffer_b = workload::allocate<double>(grid.size() + stagger);
  double *u = buffer_a.get() + grid.origin(), *other = buffer_b.get() + grid.origin() + stagger;
  fill(u, grid, 0);
  fill(other, grid, -courant * (1 / double(n)));

  const double started = workload::now();
  for (long step = 0; step < steps; ++step) {
    for_each_row(grid, [&](long start, long y, long z) {
      sweep_row(other + start, u + start, grid.row, grid.plane, n);
      wrap_row(other + start, y, z, grid);
    });
    std::swap(u, other);
  }
  const double seconds = workload::now() - started;

  std::uint64_t checksum = 0;
  for (long z = 0; z < n; ++z)
    for (long y = 0; y < n; ++y)
      for (long x = 0; x < n; ++x)
        checksum += workload::digest(x, z * n + y, n, u[x + y * grid.row + z * grid.plane]);
  workload::report(n, n * steps, seconds, checksum);
}
