/// Gaussian elimination, against which the solvers are checked.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

struct Dense {
  explicit Dense(std::size_t size) : a(size, std::vector<long double>(size)), b(size) {}

  std::vector<double> solve() && {
    const std::size_t n = b.size();
    for (std::size_t k = 0; k < n; ++k) {
      std::size_t pivot = k;
      for (std::size_t i = k; i < n; ++i)
        if (std::abs(a[i][k]) > std::abs(a[pivot][k])) pivot = i;
      std::swap(a[k], a[pivot]);
      std::swap(b[k], b[pivot]);
      for (std::size_t i = k + 1; i < n; ++i) {
        const long double factor = a[i][k] / a[k][k], *from = a[k].data();
        if (factor == 0) continue;
        long double* to = a[i].data();
        for (std::size_t j = k; j < n; ++j) to[j] -= factor * from[j];
        b[i] -= factor * b[k];
      }
    }
    for (std::size_t k = n; k-- > 0;) {
      b[k] /= a[k][k];
      for (std::size_t i = 0; i < k; ++i) b[i] -= a[i][k] * b[k];
    }
    return {b.begin(), b.end()};
  }

  std::vector<std::vector<long double>> a;
  std::vector<long double> b;
};

/// Whether `found` starts like `expected`, within a millionth of the largest value.
inline bool agree(const std::vector<double>& found, const std::vector<double>& expected) {
  double largest = 1e-6;
  for (std::size_t i = 0; i < found.size(); ++i) largest = std::max(largest, std::abs(expected[i]));
  for (std::size_t i = 0; i < found.size(); ++i)
    if (!(std::abs(found[i] - expected[i]) <= 1e-6 * largest)) return false;
  return true;
}
