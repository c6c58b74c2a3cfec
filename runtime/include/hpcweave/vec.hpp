/// Small vectors of doubles with the usual arithmetic, for places, directions and states.
#pragma once

#include <cmath>
#include <cstddef>
#include <utility>

namespace hpcweave {

/// No operation holds a loop, because compilers vectorise only the innermost loop around a kernel.
template <int N> struct Vec {
  static_assert(N >= 1, "a vector has at least one component");
  double components[N];

  /// The vector whose component along each axis is `f(axis)`.
  template <class F> static constexpr Vec from(F f) {
    return [&]<int... K>(std::integer_sequence<int, K...>) {
      return Vec{f(K)...};
    }(std::make_integer_sequence<int, N>());
  }

  static constexpr std::size_t size() { return N; }
  constexpr double& operator[](std::ptrdiff_t axis) { return components[axis]; }
  constexpr const double& operator[](std::ptrdiff_t axis) const { return components[axis]; }
  constexpr double* begin() { return components; }
  constexpr double* end() { return components + N; }
  constexpr const double* begin() const { return components; }
  constexpr const double* end() const { return components + N; }

  friend constexpr Vec operator+(const Vec& a, const Vec& b) {
    return from([&](int k) { return a[k] + b[k]; });
  }
  friend constexpr Vec operator-(const Vec& a, const Vec& b) {
    return from([&](int k) { return a[k] - b[k]; });
  }
  friend constexpr Vec operator-(const Vec& a) {
    return from([&](int k) { return -a[k]; });
  }
  friend constexpr Vec operator*(double s, const Vec& a) {
    return from([&](int k) { return s * a[k]; });
  }
  friend constexpr Vec operator*(const Vec& a, double s) { return s * a; }
  friend constexpr Vec operator/(const Vec& a, double s) {
    return from([&](int k) { return a[k] / s; });
  }
  constexpr Vec& operator+=(const Vec& b) { return *this = *this + b; }
  constexpr Vec& operator-=(const Vec& b) { return *this = *this - b; }
  constexpr Vec& operator*=(double s) { return *this = *this * s; }
  constexpr Vec& operator/=(double s) { return *this = *this / s; }
  friend constexpr bool operator==(const Vec&, const Vec&) = default;

  friend constexpr double dot(const Vec& a, const Vec& b) {
    return [&]<int... K>(std::integer_sequence<int, K...>) {
      return (... + (a[K] * b[K]));
    }(std::make_integer_sequence<int, N>());
  }
  friend double norm(const Vec& a) { return std::sqrt(dot(a, a)); }
};

using Vec2 = Vec<2>;
using Vec3 = Vec<3>;

constexpr Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

} // namespace hpcweave
