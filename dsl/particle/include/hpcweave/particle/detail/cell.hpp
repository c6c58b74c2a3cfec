/// The geometry of a box whose edges may lean. Points are arrays of `dimensions()` numbers.
///
/// Each axis has an edge, and two faces that the edge joins. The axis is *upright* if those faces
/// are planes of one coordinate, as all are in an orthogonal box. Nothing about it is then rounded.
#pragma once

#include <hpcweave/geometry.hpp>
#include <hpcweave/particle/domain.hpp>

#include <array>
#include <span>
#include <string>

namespace hpcweave::particle::detail {

inline constexpr char axis_names[] = "xyz";

/// The affine map that takes one box to another. It leaves alone what does not change.
struct Deformation {
  Vec3 origin{}, slide{};
  std::array<Vec3, 3> strain{}; ///< Its matrix less the identity, by rows.

  template <int D> Vec<D> operator()(const Vec<D>& point) const {
    const auto first = [](const Vec3& v) { return Vec<D>::from([&](int k) { return v[k]; }); };
    const Vec<D> offset = point - first(origin);
    return point + Vec<D>::from([&](int k) { return slide[k] + dot(first(strain[k]), offset); });
  }
  /// No distance shrinks by a greater share than this, which is from 0 to 1.
  double most_shrinkage() const;
};

/// Other edges with the same periodic images: each as so many of the given edges.
using Flips = std::array<Address, 3>;
inline constexpr Flips no_flips{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

class Cell {
public:
  struct Axis {
    double lower = 0, upper = 1;
    Sides sides = Condition::open;

    double length() const { return upper - lower; }
    bool periodic() const { return sides.lower == Condition::periodic; }
  };
  struct Interval {
    double least = 0, most = 0;

    double length() const { return most - least; }
    double furthest() const { return std::max(-least, most); }
  };

  /// Throws if the domain makes no sense.
  template <int D> explicit Cell(const Domain<D>& domain) : dimensions_(D) {
    for (int k = 0; k < D; ++k) {
      axes_[k] = {domain.lower[k], domain.upper[k], domain.sides[k]};
      std::ranges::copy(domain.edge(k), edges_[k].begin());
    }
    check();
    measure();
  }

  int dimensions() const { return dimensions_; }
  const Axis& axis(int k) const { return axes_[k]; }
  bool is_triclinic() const { return is_triclinic_; }
  Vec3 origin() const { return {axes_[0].lower, axes_[1].lower, axes_[2].lower}; }
  const Vec3& edge(int k) const { return edges_[k]; }
  /// So many of each edge.
  Vec3 shift(Address periods) const {
    return double(periods.x) * edges_[0] + double(periods.y) * edges_[1] +
           double(periods.z) * edges_[2];
  }
  /// The distance between the faces of axis `k`.
  double height(int k) const { return slabs_[k].faces.length(); }
  /// How far a point is above the lower of them.
  double depth(int k, const double* point) const { return level(k, point) - slabs_[k].faces.least; }
  /// The values of coordinate `k` in the box.
  Interval bounds(int k) const;

  bool has_walls() const;
  /// Whether the point is finite and has passed no wall.
  bool allows(std::span<const double> point) const {
    bool allowed = true;
    for (std::size_t k = 0; k < point.size(); ++k) {
      double level = point[k];
      if (is_triclinic_) level = along(slabs_[k].normal, point);
      allowed &= int{level >= slabs_[k].allowed.least} & int{level <= slabs_[k].allowed.most};
    }
    return allowed;
  }
  /// Why a point is not allowed, to follow "particle 7 ".
  std::string objection(const double* point) const;
  /// The values of coordinate `k` that upright walls allow.
  Interval between_walls(int k) const;
  /// Brings an allowed point into the box along its periodic axes.
  void wrap(double* point) const { is_triclinic_ ? wrap_along_edges(point) : wrap_upright(point); }

  Deformation deformation_to(const Cell& other) const;
  /// Those after which no periodic edge leans by more than half of another.
  Flips flips_to_least_tilt() const;
  Cell flipped(const Flips& flips) const;

private:
  /// The space between the faces of an axis, in distances along their normal.
  struct Slab {
    Vec3 normal{};
    Interval faces, allowed;
  };

  static double along(const Vec3& normal, std::span<const double> point) {
    double sum = 0;
    for (std::size_t k = 0; k < point.size(); ++k) sum += normal[Index(k)] * point[k];
    return sum;
  }
  double level(int k, const double* point) const {
    return is_triclinic_ ? along(slabs_[k].normal, {point, std::size_t(dimensions_)}) : point[k];
  }
  bool is_upright(int k) const;
  void check() const;
  void measure();
  void wrap_upright(double* point) const;
  void wrap_along_edges(double* point) const;

  int dimensions_;
  std::array<Axis, 3> axes_;
  std::array<Vec3, 3> edges_{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  std::array<Slab, 3> slabs_;
  bool is_triclinic_ = false;
  double blur_ = 0; ///< Bounds the rounding of a level.
};

// A device calls these too.

inline void Cell::wrap_upright(double* point) const {
  for (int k = 0; k < dimensions_; ++k) {
    const Axis& axis = axes_[k];
    double& x = point[k];
    if (!axis.periodic() || (x >= axis.lower && x < axis.upper)) continue;
    const double length = axis.length();
    if (x < axis.lower - length || x >= axis.upper + length)
      x = axis.lower + std::fmod(x - axis.lower, length);
    if (x < axis.lower)
      x += length;
    else if (x >= axis.upper)
      x -= length;
    if (x < axis.lower || x >= axis.upper) x = axis.lower; // by rounding alone
  }
}

// A round may leave a point outside by what it has rounded, which is 2^-50 of the way that it came.
// One within `blur_` of the box stays, so that wrapping twice is the same as once.
inline void Cell::wrap_along_edges(double* point) const {
  constexpr int most_rounds = 32;
  bool has_moved = true;
  for (int round = 0; has_moved && round < most_rounds; ++round) {
    has_moved = false;
    for (int k = 0; k < dimensions_; ++k) {
      const double above = depth(k, point);
      if (!axes_[k].periodic() || (above >= -blur_ && above <= height(k) + blur_)) continue;
      const double periods = std::floor(above / height(k));
      for (int c = 0; c < dimensions_; ++c) point[c] -= periods * edges_[k][c];
      has_moved = true;
    }
  }
}

} // namespace hpcweave::particle::detail
