/// A point or direction in two or three dimensions, with the usual arithmetic.
#pragma once

#include <cstddef>
#include <cmath>

namespace hpcweave::particle {

template <int D> struct Vec {
  static_assert(D == 2 || D == 3, "particles live in two or three dimensions");

  double components[D];

  static constexpr std::size_t size() { return D; }
  constexpr double& operator[](int axis) { return components[axis]; }
  constexpr const double& operator[](int axis) const { return components[axis]; }

  /// The vector whose component along each axis is `f(axis)`. It holds no loop, because compilers
  /// vectorise only the innermost loop around a kernel.
  template <class F> static constexpr Vec from(F f) {
    if constexpr (D == 2)
      return {f(0), f(1)};
    else
      return {f(0), f(1), f(2)};
  }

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
    if constexpr (D == 2)
      return a[0] * b[0] + a[1] * b[1];
    else
      return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
  }
  friend double norm(const Vec& a) { return std::sqrt(dot(a, a)); }
};

using Vec2 = Vec<2>;
using Vec3 = Vec<3>;

constexpr Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

} // namespace hpcweave::particle
