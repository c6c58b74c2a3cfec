/// The geometry of buckets: which one holds a point, and what lies beyond the domain's sides.
///
/// All of a particle's neighbours are within `ring` buckets of its own. The outermost buckets at an
/// open side reach to infinity. Points are arrays of `dimensions()` numbers.
#pragma once

#include <hpcweave/env.hpp>
#include <hpcweave/particle/domain.hpp>

#include <cmath>

namespace hpcweave::particle::detail {

class BucketGrid {
public:
  struct Axis {
    double lower = 0, upper = 1;
    Sides sides = Condition::open;

    double length() const { return upper - lower; }
    bool periodic() const { return sides.lower == Condition::periodic; }
  };

  /// Throws if the domain or the options make no sense.
  template <int D>
  BucketGrid(const Domain<D>& domain, const ParticleOptions& options) : dimensions_(D) {
    if (domain.is_triclinic())
      throw Error("the domain is triclinic, but particles move only in a box whose edges lie along "
                  "the axes; build an orthogonal cell of the same structure");
    for (int k = 0; k < D; ++k) axes_[k] = {domain.lower[k], domain.upper[k], domain.sides[k]};
    lay_out(options);
  }

  int dimensions() const { return dimensions_; }
  const Axis& axis(int k) const { return axes_[k]; }
  double cutoff() const { return cutoff_; }
  double skin() const { return skin_; }
  Address counts() const { return counts_; }
  Address ring() const { return ring_; }
  /// Blocks whose sizes differ by at most a bucket.
  Cuts cuts() const;

  bool has_walls() const { return has_walls_; }
  /// Whether the point is finite and has passed no wall.
  bool allows(std::span<const double> point) const {
    bool allowed = true;
    for (std::size_t k = 0; k < point.size(); ++k)
      allowed &= int{point[k] >= least_[k]} & int{point[k] <= most_[k]};
    return allowed;
  }
  /// Why a point is not allowed, to follow "particle 7 ".
  std::string objection(const double* point) const;
  /// Brings an allowed point into the domain along its periodic axes.
  void wrap(double* point) const;
  /// The bucket of a wrapped point.
  Address bucket_of(const double* point) const;

  /// The bucket of which `bucket` is a periodic image.
  Address original(Address bucket) const;
  /// What to add to a point of that bucket to get its image.
  std::array<double, 3> shift(Address bucket) const;

  /// The lattice indices of the wall particles in a bucket behind a wall.
  Box wall_lattice(Address bucket) const;
  /// Appends their points.
  void add_wall_points(Address bucket, std::vector<double>& points) const;
  /// Tells the wall particle at one of those points from all others but its images. Not negative.
  Index wall_number(const double* point) const;

private:
  void lay_out(const ParticleOptions& options);
  void check_axis(int k) const;
  void count_buckets(double width, Index most);

  int dimensions_;
  std::array<Axis, 3> axes_;
  double cutoff_ = 0, skin_ = 0;
  Address counts_ = ones, ring_, lattice_;
  Index block_side_ = 0;
  bool has_walls_ = false;
  std::array<double, 3> least_{}, most_{}, buckets_per_length_{};
};

// A device calls these too.

inline void BucketGrid::wrap(double* point) const {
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

inline Address BucketGrid::bucket_of(const double* point) const {
  Address bucket;
  for (int k = 0; k < dimensions_; ++k)
    bucket[k] = Index(std::clamp((point[k] - axes_[k].lower) * buckets_per_length_[k], 0.0,
                                 double(counts_[k] - 1)));
  return bucket;
}

} // namespace hpcweave::particle::detail
