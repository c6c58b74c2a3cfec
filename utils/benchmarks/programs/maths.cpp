// Kernels that call one maths function, beside plain loops that call the C library's.
#include <hpcweave/sgrid.hpp>

#include "../baselines/workload.hpp"

#include <dlfcn.h>

#include <cmath>

using namespace hpcweave::sgrid;

namespace {

constexpr Index n = 128;

/// A pass is short, so the best of many is one that nothing has interrupted.
double best_seconds(const auto& pass) {
  double best = INFINITY;
  for (int round = 0; round < 50; ++round) best = std::min(best, workload::least_seconds(pass));
  return best;
}

/// Prints how many times faster than the C library's function `ours` is, from `low` to `high`.
template <class Real> void compare(const char* name, double low, double high, const auto& ours) {
  const auto argument = [=](Index i) { return Real(low + (high - low) * double(i) / (n * n)); };
  const Grid<2> grid({n, n});
  Field<Real, 2> x(grid, "x"), y(grid, "y");
  x.fill([=](Cell c) { return argument(c.i + n * c.j); });
  const double our_time = best_seconds(
      [&] { for_each(grid.cells(), x, write(y), [=](Real x, Real& y) { y = ours(x); }); });

  const auto theirs = reinterpret_cast<Real (*)(Real)>(dlsym(RTLD_NEXT, name));
  std::vector<Real> xs(n * n), ys(n * n);
  for (Index i = 0; i < n * n; ++i) xs[i] = argument(i);
  const double their_time = best_seconds([&] {
    for (Index i = 0; i < n * n; ++i) ys[i] = theirs(xs[i]);
  });

  for (Index i = 0; i < n * n; i += 97)
    if (std::abs(y.at(i % n, i / n) - ys[i]) > 1e-6 * std::abs(ys[i]))
      throw Error(name, '(', xs[i], ") is ", y.at(i % n, i / n), ", not ", ys[i]);
  std::printf("%s %.3f our_ns %.2f\n", name, their_time / our_time, 1e9 * our_time / (n * n));
}

void compare_twins(const std::string& name, double low, double high, const auto& ours) {
  compare<double>(name.c_str(), low, high, ours);
  compare<float>((name + 'f').c_str(), low, high, ours);
}

} // namespace

int main() {
  compare_twins("exp", -10, 10, [](auto x) { return std::exp(x); });
  compare_twins("log", 0.01, 100, [](auto x) { return std::log(x); });
  compare_twins("sin", -10, 10, [](auto x) { return std::sin(x); });
  compare_twins("cos", -10, 10, [](auto x) { return std::cos(x); });
}
