// The flow of samples/sgrid/lbm.cpp as an expert writes it by hand: an array for each direction,
// only those ghosts that are read, unrolled loops, and OpenMP over planes. Usage: lbm_tuned N STEPS
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <string>

#include "workload.hpp"

namespace {

constexpr int directions = 19;
constexpr int hop[directions][3] = {{0, 0, 0},   {-1, 0, 0},  {1, 0, 0},   {0, -1, 0}, {0, 1, 0},
                                    {0, 0, -1},  {0, 0, 1},   {0, -1, -1}, {0, -1, 1}, {0, 1, -1},
                                    {0, 1, 1},   {-1, 0, -1}, {-1, 0, 1},  {1, 0, -1}, {1, 0, 1},
                                    {-1, -1, 0}, {-1, 1, 0},  {1, -1, 0},  {1, 1, 0}};
constexpr double relaxation = 1 / (3 * 0.05 + 0.5);

using Populations = std::array<double, directions>;

struct Fluid {
  double density = 0, x = 0, y = 0, z = 0;
  double speed_squared() const { return x * x + y * y + z * z; }
};

Fluid moments(const Populations& f) {
  Fluid sum;
#pragma GCC unroll 19
  for (int q = 0; q < directions; ++q)
    sum = {sum.density + f[q], sum.x + f[q] * hop[q][0], sum.y + f[q] * hop[q][1],
           sum.z + f[q] * hop[q][2]};
  return {sum.density, sum.x / sum.density, sum.y / sum.density, sum.z / sum.density};
}

double equilibrium(const Fluid& fluid, int q) {
  const double weight = q == 0 ? 1.0 / 3 : q <= 6 ? 1.0 / 18 : 1.0 / 36;
  const double along = hop[q][0] * fluid.x + hop[q][1] * fluid.y + hop[q][2] * fluid.z;
  return weight * fluid.density * (1 - 1.5 * fluid.speed_squared() + along * (3 + 4.5 * along));
}

struct Layout {
  long n;
  long row = n + 2, plane = row * row, array = plane * row + 8;

  long at(long x, long y, long z) const { return (x + 1) + (y + 1) * row + (z + 1) * plane; }
};

void fill(double* f, const Layout& grid) {
  const auto position = [h = 2 * std::numbers::pi / double(grid.n)](long i) {
    return (double(i) + 0.5) * h;
  };
#pragma omp parallel for
  for (long k = 0; k < grid.n; ++k)
    for (long j = 0; j < grid.n; ++j)
      for (long i = 0; i < grid.n; ++i) {
        const double x = position(i), y = position(j), z = position(k);
        Fluid fluid{0, 0.01 * (std::sin(z) + std::cos(y)), 0.01 * (std::sin(x) + std::cos(z)),
                    0.01 * (std::sin(y) + std::cos(x))};
        fluid.density = 1 - 1.5 * fluid.speed_squared();
        for (int q = 0; q < directions; ++q)
          f[q * grid.array + grid.at(i, j, k)] = equilibrium(fluid, q);
      }
}

// Fills the ghosts from which that direction is pulled.
void wrap(double* values, const int (&step)[3], const Layout& grid) {
  const long n = grid.n;
  const auto ghost = [&](int axis) { return step[axis] > 0 ? -1 : n; };
  for (long z = 0; z < n && step[0] != 0; ++z)
    for (long y = 0; y < n; ++y)
      values[grid.at(ghost(0), y, z)] = values[grid.at(ghost(0) + step[0] * n, y, z)];
  for (long z = 0; z < n && step[1] != 0; ++z)
    std::copy_n(values + grid.at(-1, ghost(1) + step[1] * n, z), grid.row,
                values + grid.at(-1, ghost(1), z));
  if (step[2] != 0)
    std::copy_n(values + grid.at(-1, -1, ghost(2) + step[2] * n), grid.plane,
                values + grid.at(-1, -1, ghost(2)));
}

[[gnu::flatten]] void sweep_row(double* next, const double* old, const Layout grid) {
#pragma GCC ivdep
  for (long x = 0; x < grid.n; ++x) {
    Populations f;
#pragma GCC unroll 19
    for (int q = 0; q < directions; ++q)
      f[q] = old[q * grid.array + x - hop[q][0] - hop[q][1] * grid.row - hop[q][2] * grid.plane];
    const Fluid fluid = moments(f);
#pragma GCC unroll 19
    for (int q = 0; q < directions; ++q)
      next[q * grid.array + x] = f[q] + relaxation * (equilibrium(fluid, q) - f[q]);
  }
}

} // namespace

int main(int argc, char** argv) {
  if (argc != 3) return std::fputs("usage: lbm_tuned N STEPS\n", stderr), 2;
  const long n = std::stol(argv[1]), steps = std::stol(argv[2]);
  const Layout grid{n};
  auto f = workload::allocate<double>(directions * grid.array);
  auto next = workload::allocate<double>(directions * grid.array);
  fill(f.get(), grid);
  fill(next.get(), grid);

  const double started = workload::now();
  for (long step = 0; step < steps; ++step) {
#pragma omp parallel for
    for (int q = 0; q < directions; ++q) wrap(&f[q * grid.array], hop[q], grid);
#pragma omp parallel for
    for (long z = 0; z < n; ++z)
      for (long y = 0; y < n; ++y) sweep_row(&next[grid.at(0, y, z)], &f[grid.at(0, y, z)], grid);
    std::swap(f, next);
  }
  const double seconds = workload::now() - started;

  std::uint64_t checksum = 0;
  for (long z = 0; z < n; ++z)
    for (long y = 0; y < n; ++y)
      for (long x = 0; x < n; ++x) {
        Populations cell;
        for (int q = 0; q < directions; ++q) cell[q] = f[q * grid.array + grid.at(x, y, z)];
        checksum += workload::digest(x, z * n + y, n, std::sqrt(moments(cell).speed_squared()));
      }
  std::printf("mlups %.2f checksum %016llx\n", 1e-6 * double(n * n * n * steps) / seconds,
              static_cast<unsigned long long>(checksum));
}
