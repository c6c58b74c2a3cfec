// A histogram of a field, and its means over planes, by arrays of sums and by plain loops.
#include <hpcweave/sgrid.hpp>

#include "../baselines/workload.hpp"

using namespace hpcweave::sgrid;

namespace {

constexpr int bin_count = 64;

double initial(Index i, Index j, Index k) {
  return double((i * 7 + j * 13 + k * 29) % 1000) / 1000;
}

/// Prints how much longer `ours(sums)` takes than `plain(numbers)`, which must agree.
template <class T> void compare(const char* name, Index size, const auto& ours, const auto& plain) {
  std::vector<Sum<T>> sums(size);
  std::vector<T> numbers;
  const double our_time = workload::least_seconds([&] { ours(sums); });
  const double plain_time =
      workload::least_seconds([&] { numbers.assign(size, 0), plain(numbers.data()); });
  for (Index i = 0; i < size; ++i)
    if (std::abs(double(sums[i].value() - numbers[i])) > 1e-9 * double(numbers[i]))
      throw Error(name, ": bin ", i, " has ", sums[i].value(), ", not ", numbers[i]);
  std::printf("%s %.3f plain_ms %.2f\n", name, our_time / plain_time, 1e3 * plain_time);
}

template <int Axis> Index along(Index i, Index j, Index k) {
  return Axis == 0 ? i : Axis == 1 ? j : k;
}

template <int Axis>
void compare_planes(const char* name, Field<double, 3>& u, const double* values, Index n) {
  const auto ours = [&](auto& sums) {
    for_each(u.all(), u, u.cell(), sums,
             [](double u, Cell c, auto sums) { sums[along<Axis>(c.i, c.j, c.k)] += u; });
  };
  compare<double>(name, n, ours, [=](double* __restrict sums) {
    for (Index k = 0; k < n; ++k)
      for (Index j = 0; j < n; ++j)
        for (Index i = 0; i < n; ++i) sums[along<Axis>(i, j, k)] += values[(k * n + j) * n + i];
  });
}

} // namespace

int main(int argc, char** argv) {
  Index n = 256;
  parse_options(argc, argv, {{"n", n, "cells along a side"}});

  const Grid<3> grid({n, n, n});
  Field u(grid, "u");
  u.fill([](Cell c) { return initial(c.i, c.j, c.k); });
  std::vector<double> values(n * n * n);
  for (Index c = 0; c < n * n * n; ++c) values[c] = initial(c % n, c / n % n, c / n / n);

  const auto histogram = [&](auto& counts) {
    for_each(u.all(), u, counts, [](double u, auto counts) { ++counts[int(u * bin_count)]; });
  };
  compare<long>("histogram", bin_count, histogram, [&](long* counts) {
    for (const double value : values) ++counts[int(value * bin_count)];
  });
  compare_planes<0>("x", u, values.data(), n);
  compare_planes<1>("y", u, values.data(), n);
  compare_planes<2>("z", u, values.data(), n);
}
