#include <hpcweave/particle/detail/bucket_grid.hpp>

#include <cfloat>

namespace hpcweave::particle::detail {
namespace {

constexpr double default_skin = 0.12;
/// The bounds are within this many cutoffs of the origin, so that `margin` covers their rounding.
constexpr double furthest_bound = 1e9, margin = 1e-6;
constexpr Index deepest_ring = 8, deepest_wall = 64;
constexpr char axis_names[] = "xyz";

Index floor_divide(Index a, Index b) { return a / b - (a % b < 0 ? 1 : 0); }

} // namespace

void BucketGrid::check_axis(int k) const {
  const Axis& axis = axes_[k];
  if (!(axis.lower < axis.upper))
    throw Error("the domain runs from ", axis.lower, " to ", axis.upper, " along ", axis_names[k],
                "; its upper bound must be above its lower");
  if (std::max(-axis.lower, axis.upper) > furthest_bound * cutoff_)
    throw Error("the domain reaches more than ", furthest_bound, " cutoffs from the origin along ",
                axis_names[k]);
  if (axis.periodic() != (axis.sides.upper == Condition::periodic))
    throw Error("only one side along ", axis_names[k], " is periodic; make it both or neither");
  if (axis.periodic() && axis.length() * deepest_ring < (cutoff_ + skin_) * (1 + margin))
    throw Error("the cutoff and skin, ", cutoff_ + skin_, ", must be less than ", deepest_ring,
                " times the domain's period of ", axis.length(), " along ", axis_names[k]);
}

void BucketGrid::count_buckets(double width, Index most) {
  for (;; width *= 1.05) {
    double total = 1;
    for (int k = 0; k < dimensions_; ++k) {
      counts_[k] = std::max(Index(axes_[k].length() / width), Index{1});
      total *= double(counts_[k]);
    }
    if (total <= double(most)) return;
  }
}

void BucketGrid::lay_out(const ParticleOptions& options) {
  cutoff_ = options.cutoff;
  skin_ = options.skin.value_or(default_skin * cutoff_);
  if (cutoff_ == 0)
    throw Error("particles need a cutoff, as in Particles<3>(box, {.cutoff = 2.5})");
  if (!(cutoff_ >= 1e-100 && cutoff_ <= 1e100))
    throw Error("the cutoff is ", cutoff_, "; it must be from 1e-100 to 1e100");
  if (!(skin_ >= 0 && skin_ <= 100 * cutoff_))
    throw Error("the skin is ", skin_, "; it must be from 0 to 100 cutoffs");
  if (options.wall_spacing && !(*options.wall_spacing * deepest_wall >= cutoff_))
    throw Error("the wall spacing is ", *options.wall_spacing, "; it must be at least 1/",
                deepest_wall, " of the cutoff");
  if (options.max_buckets < 1) throw Error("max_buckets must be at least 1");
  if (const int side = options.block.value_or(1); side < 1 || side > 256)
    throw Error("a block is ", side, " buckets wide; it must be from 1 to 256");
  for (int k = 0; k < dimensions_; ++k) check_axis(k);

  const double width = (cutoff_ + skin_) * (1 + margin);
  count_buckets(width, options.max_buckets);
  for (int k = 0; k < dimensions_; ++k) {
    const Axis& axis = axes_[k];
    buckets_per_length_[k] = double(counts_[k]) / axis.length();
    ring_[k] = axis.periodic() && counts_[k] == 1 ? Index(std::ceil(width / axis.length())) : 1;
    least_[k] = axis.sides.lower == Condition::wall ? axis.lower : -DBL_MAX;
    most_[k] = axis.sides.upper == Condition::wall ? axis.upper : DBL_MAX;
    has_walls_ |= axis.sides.lower == Condition::wall || axis.sides.upper == Condition::wall;
    if (options.wall_spacing)
      lattice_[k] = std::max<Index>(std::llround(axis.length() / *options.wall_spacing), 1);
  }
  if (options.wall_spacing && !has_walls_)
    throw Error("there is a wall spacing, but none of the domain's sides is a Condition::wall");
  const int long_axes = (counts_.x > 2) + (counts_.y > 2) + (counts_.z > 2);
  block_side_ = options.block.value_or(long_axes == 3 ? 4 : 8);
}

Cuts BucketGrid::cuts() const {
  Cuts cuts;
  for (int k = 0; k < 3; ++k) {
    const Index blocks = (counts_[k] + block_side_ - 1) / block_side_;
    for (Index i = 0; i <= blocks; ++i) cuts[k].push_back(i * counts_[k] / blocks);
  }
  return cuts;
}

std::string BucketGrid::objection(const double* point) const {
  std::ostringstream text;
  text.precision(10);
  const std::span coordinates(point, dimensions_);
  // The sign of a NaN depends on the instructions that made it.
  for (int k = 0; k < dimensions_; ++k)
    text << (k == 0 ? "is at (" : ", ") << (std::isnan(point[k]) ? std::abs(point[k]) : point[k]);
  if (!std::ranges::all_of(coordinates, [](double x) { return std::isfinite(x); }))
    return text.str() + "), which is not finite";
  int k = 0;
  while (point[k] >= least_[k] && point[k] <= most_[k]) ++k;
  text << "), behind the wall at " << axis_names[k] << " = "
       << std::clamp(point[k], least_[k], most_[k]);
  return text.str();
}

Address BucketGrid::original(Address bucket) const {
  for (int k = 0; k < dimensions_; ++k)
    if (axes_[k].periodic() && (bucket[k] < 0 || bucket[k] >= counts_[k]))
      bucket[k] -= floor_divide(bucket[k], counts_[k]) * counts_[k];
  return bucket;
}

std::array<double, 3> BucketGrid::shift(Address bucket) const {
  std::array<double, 3> shift{};
  for (int k = 0; k < dimensions_; ++k)
    if (axes_[k].periodic() && (bucket[k] < 0 || bucket[k] >= counts_[k]))
      shift[k] = double(floor_divide(bucket[k], counts_[k])) * axes_[k].length();
  return shift;
}

// Lattice point i is in the middle of the i-th of `lattice_` equal parts of an axis. The one bucket
// behind a wall holds all the layers that a particle can reach.
Box BucketGrid::wall_lattice(Address bucket) const {
  if (lattice_.x == 0) return {};
  bucket = original(bucket);
  Box part{{}, ones};
  for (int k = 0; k < dimensions_; ++k) {
    const Axis& axis = axes_[k];
    const double points = double(lattice_[k]);
    const auto first_in = [&](Index i) {
      return Index(std::ceil(double(i) / double(counts_[k]) * points - 0.5));
    };
    const auto layers = [&](Condition side) {
      const double within_cutoff = std::ceil(cutoff_ * points / axis.length() - 0.5 + margin);
      return side == Condition::wall ? Index(std::min(within_cutoff, 2.0 * deepest_wall)) : 0;
    };
    part.lo[k] = bucket[k] < 0 ? -layers(axis.sides.lower) : first_in(bucket[k]);
    part.hi[k] =
        bucket[k] < counts_[k] ? first_in(bucket[k] + 1) : lattice_[k] + layers(axis.sides.upper);
  }
  return part;
}

void BucketGrid::add_wall_points(Address bucket, std::vector<double>& points) const {
  const std::array<double, 3> offset = shift(bucket);
  for_each_address(wall_lattice(bucket), [&](Address index) {
    for (int k = 0; k < dimensions_; ++k) {
      const double spacing = axes_[k].length() / double(lattice_[k]);
      points.push_back(axes_[k].lower + (double(index[k]) + 0.5) * spacing + offset[k]);
    }
  });
}

Index BucketGrid::wall_number(const double* point) const {
  constexpr Index most_layers = 2 * deepest_wall;
  std::uint64_t number = 0;
  for (int k = 0; k < dimensions_; ++k) {
    const double along = (point[k] - axes_[k].lower) / axes_[k].length();
    Index index = Index(std::floor(along * double(lattice_[k])));
    if (axes_[k].periodic()) index -= floor_divide(index, lattice_[k]) * lattice_[k];
    number = number * (lattice_[k] + 2 * most_layers) + (index + most_layers);
  }
  return Index(number % (std::uint64_t{1} << 62));
}

} // namespace hpcweave::particle::detail
