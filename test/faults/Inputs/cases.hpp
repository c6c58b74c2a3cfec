// One program holds many cases, as compiling is what takes the time. Its first argument names one.
#pragma once

#include <hpcweave/sgrid.hpp>

#include <cstdio>
#include <map>
#include <string>

using namespace hpcweave::sgrid;

using Cases = std::map<std::string, void (*)()>;

inline double total(const Field<double, 2>& u) {
  Sum<double> sum;
  for_each(u.all(), u, sum, [](double u, auto sum) { sum += u; });
  return sum.value();
}

/// Has blocks for every rank and thread.
inline Grid<2> small_grid() { return Grid<2>({64, 64}, {.block = {16, 16}}); }

inline double mean(const Field<double, 2>& u) { return total(u) / (64 * 64); }

/// Each rank brings its own `value` to its own blocks.
inline void print_filled(double value) {
  const Grid<2> grid = small_grid();
  Field u(grid, "u");
  u.fill(value);
  std::printf("value %g mean %.17g\n", value, mean(u));
}
