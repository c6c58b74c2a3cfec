// Closures that name local constants, which the compilers capture differently.
#pragma once

#include <algorithm>

inline auto bound(double h) {
  constexpr double w = 64;
  return [=](double u) { return std::min(w, u) - h; };
}
inline auto dependent(double h) {
  constexpr double w = 64;
  return [=](auto u) { return w * u - h; };
}
inline auto folded(double h) {
  constexpr double w = 64, v = 3;
  const int n = 2;
  return [=](auto u) {
    for (int k = 0; k < n; ++k) u += -v * u;
    return 2 * w * u - h;
  };
}
inline auto copied(double h) {
  constexpr double w = 64;
  return [=](auto u) {
    const double x = w;
    return x * u - h;
  };
}
template <class T> auto in_template(T h) {
  constexpr int n = 2, m = 5;
  const T w = 64;
  return [=](auto u) { return n * u + w / h - h * m; };
}

// No digest can read this one, and its layout is left alone.
template <class T> auto chosen(T h, T other) {
  constexpr bool is_scaled = true;
  return [=](auto u) { return is_scaled ? h * u : other; };
}

void for_each_closure(double h, const auto& visit) {
  visit(bound(h));
  visit(dependent(h));
  visit(folded(h));
  visit(copied(h));
  visit(in_template(h));
}
