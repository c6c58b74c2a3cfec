/// The geometry of buckets: which one holds a point, and what lies beyond the domain's sides.
///
/// Buckets divide each edge of the box evenly. Their number is fixed, so they change shape with it,
/// and all of a particle's neighbours are within `ring` buckets of its own. Points are arrays of
/// `dimensions()` numbers.
#pragma once

#include <hpcweave/env.hpp>
#include <hpcweave/particle/detail/locator.hpp>

namespace hpcweave::particle::detail {

class BucketGrid {
public:
  using Axis = Cell::Axis;

  /// Throws if the domain or the options make no sense. `cells` are those of the grid that the
  /// particles lie over, if they do. Without a cutoff, they are the buckets.
  template <int D>
  BucketGrid(const Domain<D>& domain, const ParticleOptions& options, Address cells = {})
      : box_(domain), cell_(box_), sorted_{box_}, is_over_grid_(cells != Address{}) {
    options.cutoff == 0 ? lay_out_without_pairs(options, cells) : lay_out(options);
  }

  // The box.

  /// As the program has given it.
  const Cell& box() const { return box_; }
  /// One with the same periodic images, which had the least tilt at the last sort.
  const Cell& cell() const { return cell_; }
  /// That cell as it was then.
  const Cell& sorted_cell() const { return sorted_.cell; }
  bool has_changed() const { return has_changed_; }

  int dimensions() const { return box_.dimensions(); }
  const Axis& axis(int k) const { return box_.axis(k); }
  const Vec3& edge(int k) const { return cell_.edge(k); }
  bool has_walls() const { return box_.has_walls(); }
  bool allows(std::span<const double> point) const { return box_.allows(point); }
  std::string objection(const double* point) const { return box_.objection(point); }

  /// Takes a new box with the same sides, or throws and keeps the old one.
  void change(const Cell& box);
  /// Before a sort: fits the buckets to the box as it is now.
  void fit();

  // The buckets, as of the last sort.

  double cutoff() const { return cutoff_; }
  double skin() const { return skin_; }
  bool has_pairs() const { return cutoff_ > 0; }
  /// How far beyond its block a particle may go before it is due to move to another.
  double leeway(int k) const { return has_pairs() ? skin_ / 2 : leeways_[k]; }
  /// The most buckets along a side of a block.
  Index block_side() const { return block_side_; }
  Address counts() const { return sorted_.counts; }
  Address ring() const { return ring_; }
  /// Blocks whose sizes differ by at most a bucket.
  Cuts cuts() const;
  /// From the next sort on, the default skin is that of particles with a shorter `cutoff`.
  void scale_skin_to(double cutoff);

  /// Whether lists still hold the pairs of a particle that was at `anchor` at the last sort, if
  /// this is true of all others too.
  template <int D> bool is_near(const Vec<D>& point, const Vec<D>& anchor) const {
    const Vec<D> moved = point - (is_deformed_ ? drift_(anchor) : anchor);
    return dot(moved, moved) <= squared_leash_;
  }

  const Locator& locator() const { return sorted_; }
  /// Brings an allowed point into the sorted cell along its periodic axes.
  void wrap(double* point) const { sorted_.cell.wrap(point); }
  Address bucket_of(const double* point) const { return sorted_.bucket_of(point); }

  /// How many periods `bucket` is away from the domain.
  Address periods(Address bucket) const;
  /// The bucket of which `bucket` is a periodic image.
  Address original(Address bucket) const { return bucket - periods(bucket) * counts(); }
  /// The buckets that are no images, and have none in any ring.
  Box interior() const;

  /// The lattice indices of the wall particles in a bucket behind a wall.
  Box wall_lattice(Address bucket) const;
  /// Appends their points.
  void add_wall_points(Address bucket, std::vector<double>& points) const;
  /// Tells the wall particle at one of those points from all others but its images. Not negative.
  Index wall_number(const double* point) const;

private:
  void lay_out(const ParticleOptions& options);
  void lay_out_without_pairs(const ParticleOptions& options, Address cells);
  void count_buckets(double width, Index most);
  bool has_wall_particles() const { return lattice_.x > 0; }
  /// `box` with the least tilt.
  Flips flips_for(const Cell& box) const;
  void check_size(const Cell& cell) const;
  /// The ring along axis `k` that holds all within `reach`, if the buckets divide `cell`.
  double ring_for(const Cell& cell, int k, double reach) const;

  Cell box_, cell_;
  Locator sorted_;
  bool is_over_grid_;
  Flips flips_ = no_flips; ///< from the box to the cell
  Deformation drift_;      ///< since the last sort
  bool has_changed_ = false, is_deformed_ = false, has_default_skin_ = false;
  double cutoff_ = 0, wanted_skin_ = 0, skin_ = 0, squared_leash_ = 0;
  Vec3 leeways_{};
  Address ring_, lattice_;
  Index block_side_ = 0;
};

} // namespace hpcweave::particle::detail
