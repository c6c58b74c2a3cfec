/// Bonds, angles and dihedrals as a kernel sees them.
///
/// Their vectors go to the nearest periodic image, so each must span less than half the box.
#pragma once

#include <hpcweave/particle/domain.hpp>

#include <array>

namespace hpcweave::particle {

template <int D> struct Bond {
  Vec<D> r;  ///< From member 1 to member 0.
  double r2; ///< dot(r, r)
  std::int64_t type;
  Id id;
};

template <int D> struct Angle {
  Vec<D> a, b; ///< From the vertex, which is member 1, to members 0 and 2.
  std::int64_t type;
  Id id;

  double cosine() const { return dot(a, b) / std::sqrt(dot(a, a) * dot(b, b)); }
  /// From 0 to pi.
  double radians() const { return std::atan2(area(), dot(a, b)); }
  /// Of `radians`, with respect to each member's position. Zero if the three are in line.
  std::array<Vec<D>, 3> gradient() const {
    const double size = area(), scale = size > 0 ? 1 / size : 0;
    const Vec<D> first = scale * (dot(a, b) / dot(a, a) * a - b);
    const Vec<D> last = scale * (dot(a, b) / dot(b, b) * b - a);
    return {first, -first - last, last};
  }

private:
  /// Of the parallelogram.
  double area() const {
    if constexpr (D == 2)
      return std::abs(a[0] * b[1] - a[1] * b[0]);
    else
      return norm(cross(a, b));
  }
};

/// A dihedral or an improper.
struct Dihedral {
  Vec3 a, b, c; ///< From member 0 to member 1, from 1 to 2, and from 2 to 3.
  std::int64_t type;
  Id id;

  /// The twist about `b`, from -pi to pi, by IUPAC's convention: cis is 0.
  double radians() const {
    return std::atan2(norm(b) * dot(a, cross(b, c)), dot(cross(a, b), cross(b, c)));
  }
  /// Of `radians`, with respect to each member's position. No three members may be in line.
  std::array<Vec3, 4> gradient() const {
    const Vec3 m = cross(a, b), n = cross(b, c);
    const Vec3 first = -norm(b) / dot(m, m) * m, last = norm(b) / dot(n, n) * n;
    const Vec3 shared = (dot(a, b) * first - dot(c, b) * last) / dot(b, b);
    return {first, -first - shared, shared - last, last};
  }
};

} // namespace hpcweave::particle
