/// Small vectors of doubles with arithmetic, for coordinates and for the states of systems.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>

namespace hpcweave::usgrid {

template <std::size_t N> struct Vec : std::array<double, N> {
  Vec& operator+=(const Vec& other) {
    for (std::size_t i = 0; i < N; ++i) (*this)[i] += other[i];
    return *this;
  }
  Vec& operator-=(const Vec& other) {
    for (std::size_t i = 0; i < N; ++i) (*this)[i] -= other[i];
    return *this;
  }
  Vec& operator*=(double factor) {
    for (double& value : *this) value *= factor;
    return *this;
  }
  Vec& operator/=(double divisor) {
    for (double& value : *this) value /= divisor;
    return *this;
  }

  friend Vec operator+(Vec a, const Vec& b) { return a += b; }
  friend Vec operator-(Vec a, const Vec& b) { return a -= b; }
  friend Vec operator-(Vec a) { return a *= -1.0; }
  friend Vec operator*(Vec a, double factor) { return a *= factor; }
  friend Vec operator*(double factor, Vec a) { return a *= factor; }
  friend Vec operator/(Vec a, double divisor) { return a /= divisor; }

  friend double dot(const Vec& a, const Vec& b) {
    double sum = 0;
    for (std::size_t i = 0; i < N; ++i) sum += a[i] * b[i];
    return sum;
  }
  friend double norm(const Vec& a) { return std::sqrt(dot(a, a)); }
};

/// A place or a direction. Meshes of fewer dimensions have three coordinates too.
using Point = Vec<3>;

inline Point cross(const Point& a, const Point& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

} // namespace hpcweave::usgrid
