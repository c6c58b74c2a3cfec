// Sizes that are too slow for CI: more than 2^31 cells, and a million steps in flat memory.
#include <hpcweave/sgrid.hpp>

#include <cstdint>
#include <cstdio>
#include <sys/resource.h>

using namespace hpcweave::sgrid;

namespace {

long peak_kibibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

bool memory_stays_flat() {
  Grid<2> grid({16, 16}, {.block = {8, 8}});
  Field<std::int64_t, 2> u(grid, "u", periodic());
  const auto count = [&](Index steps) { u.update(steps, [](auto u) { return u(1, 1) + 1; }); };
  count(10'000);
  const long before = peak_kibibytes();
  count(990'000);
  const long growth = peak_kibibytes() - before;
  std::printf("%ld steps grew memory by %ld KiB\n", u.at(3, 12), growth);
  return u.at(3, 12) == 1'000'000 && growth < 1024;
}

bool sums_a_huge_grid() {
  constexpr Index nx = 50'000, ny = 44'000;
  Grid<2> grid({nx, ny});
  Field<std::uint8_t, 2> u(grid, "u");
  u.fill([](Cell c) { return c.i % 250 + c.j % 4; });
  Sum<Index> total;
  for_each(u.all(), u, total, [](std::uint8_t u, auto total) { total += u; });
  std::printf("%ld cells sum to %ld\n", u.all().size(), total.value());
  return total.value() == nx * ny * (249 + 3) / 2 && u.at(nx - 1, ny - 1) == 252;
}

} // namespace

int main() { return memory_stays_flat() && sums_a_huge_grid() ? 0 : 1; }
