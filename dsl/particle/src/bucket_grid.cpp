#include <hpcweave/dsl/resumed.hpp>
#include <hpcweave/particle/detail/bucket_grid.hpp>

namespace hpcweave::particle::detail {
namespace {

constexpr double default_skin = 0.12;
/// The bounds are within this many cutoffs of the origin, so that `margin` covers their rounding.
constexpr double furthest_bound = 1e9, margin = 1e-6;
constexpr Index deepest_ring = 8, deepest_wall = 64;

Index floor_divide(Index a, Index b) { return a / b - (a % b < 0 ? 1 : 0); }

void check_blocks(const ParticleOptions& options) {
  if (options.max_buckets < 1) throw Error("max_buckets must be at least 1");
  if (const int side = options.block.value_or(1); side < 1 || side > 256)
    throw Error("a block is ", side, " buckets wide; it must be from 1 to 256");
}

/// Without pairs. A block's cells stay in cache, and there are blocks for all threads.
Index default_block_side(int dimensions, Address cells) {
  constexpr Index least_side = 8, enough_blocks = 32;
  Index side = std::array{256, 32, 16}[dimensions - 1];
  const auto along = [&](int axis) { return (cells[axis] + side - 1) / side; };
  while (side > least_side && along(0) * along(1) * along(2) < enough_blocks) side /= 2;
  return side;
}

} // namespace

void BucketGrid::check_size(const Cell& cell) const {
  const double reach = cutoff_ + wanted_skin_;
  for (int k = 0; k < dimensions(); ++k) {
    if (cell.bounds(k).furthest() > furthest_bound * cutoff_)
      throw Error("the domain reaches more than ", furthest_bound,
                  " cutoffs from the origin along ", axis_names[k]);
    if (ring_for(cell, k, reach) <= deepest_ring) continue;
    if (counts()[k] == 1)
      throw Error("the cutoff and skin, ", reach, ", must be less than ", deepest_ring,
                  " times the domain's period of ", cell.height(k), " along ", axis_names[k]);
    throw Error("the domain has shrunk to ", cell.height(k), " along ", axis_names[k], ", where ",
                counts()[k], " buckets need ", double(counts()[k]) * reach / deepest_ring,
                "; start with fewer, through the option max_buckets");
  }
}

void BucketGrid::count_buckets(double width, Index most) {
  for (;; width *= 1.05) {
    double total = 1;
    for (int k = 0; k < dimensions(); ++k) {
      sorted_.counts[k] = std::max(Index(cell_.height(k) / width), Index{1});
      total *= double(counts()[k]);
    }
    if (total <= double(most)) return;
  }
}

void BucketGrid::lay_out(const ParticleOptions& options) {
  cutoff_ = options.cutoff;
  has_default_skin_ = !options.skin;
  wanted_skin_ = options.skin.value_or(default_skin * cutoff_);
  if (dimensions() == 1) throw Error("particles in one dimension cannot have a cutoff");
  if (!(cutoff_ >= 1e-100 && cutoff_ <= 1e100))
    throw Error("the cutoff is ", cutoff_, "; it must be from 1e-100 to 1e100");
  if (!(wanted_skin_ >= 0 && wanted_skin_ <= 100 * cutoff_))
    throw Error("the skin is ", wanted_skin_, "; it must be from 0 to 100 cutoffs");
  if (options.wall_spacing && !(*options.wall_spacing * deepest_wall >= cutoff_))
    throw Error("the wall spacing is ", *options.wall_spacing, "; it must be at least 1/",
                deepest_wall, " of the cutoff");
  if (options.wall_spacing && !has_walls())
    throw Error("there is a wall spacing, but none of the domain's sides is a Condition::wall");
  check_blocks(options);

  if (options.wall_spacing)
    for (int k = 0; k < dimensions(); ++k)
      lattice_[k] = std::max<Index>(std::llround(norm(edge(k)) / *options.wall_spacing), 1);
  cell_ = box_.flipped(flips_for(box_));
  check_size(cell_);
  count_buckets((cutoff_ + wanted_skin_) * (1 + margin), options.max_buckets);
  const int long_axes = (counts().x > 2) + (counts().y > 2) + (counts().z > 2);
  block_side_ = options.block.value_or(long_axes == 3 ? 4 : 8);
  sorted_.folds = !dsl::began_in_version_1 && !is_over_grid_;
  fit();
}

void BucketGrid::lay_out_without_pairs(const ParticleOptions& options, Address cells) {
  if (box_.is_triclinic()) throw Error("particles in a triclinic box need a cutoff");
  if (options.wall_spacing) throw Error("wall particles need a cutoff, as they are met in pairs");
  if (options.skin && !(*options.skin >= 0))
    throw Error("the skin is ", *options.skin, "; it must be 0 or more");
  check_blocks(options);

  for (int k = 0; k < dimensions(); ++k)
    sorted_.counts[k] = is_over_grid_ ? cells[k] : std::array{4096, 64, 32}[dimensions() - 1];
  block_side_ = options.block.value_or(default_block_side(dimensions(), counts()));
  for (int k = 0; k < dimensions(); ++k) {
    const double width = axis(k).length() / double(counts()[k]);
    if (!(box_.bounds(k).furthest() / width <= furthest_bound))
      throw Error("the domain reaches more than ", furthest_bound, " cells from the origin along ",
                  axis_names[k]);
    sorted_.buckets_per_length[k] = 1 / width;
    const double half_block = double(std::min(block_side_, counts()[k])) * width / 2;
    leeways_[k] = std::min(options.skin.value_or(half_block) / 2, axis(k).length());
  }
}

// Wall particles would jump to another lattice.
Flips BucketGrid::flips_for(const Cell& box) const {
  return has_wall_particles() ? no_flips : box.flips_to_least_tilt();
}

double BucketGrid::ring_for(const Cell& cell, int k, double reach) const {
  const double count = double(counts()[k]);
  const double ring = std::ceil(reach * (1 + margin / 2) * count / cell.height(k));
  return axis(k).periodic() ? ring : std::min(ring, count);
}

void BucketGrid::fit() {
  flips_ = flips_for(box_);
  sorted_.cell = cell_ = box_.flipped(flips_);
  is_deformed_ = false;

  // Where buckets have shrunk a little, a thinner skin is cheaper than a deeper ring.
  skin_ = wanted_skin_;
  for (int k = 0; k < dimensions(); ++k) {
    sorted_.buckets_per_length[k] = double(counts()[k]) / cell_.height(k);
    const double room =
        (1 - margin / 4) / (1 + margin / 2) / sorted_.buckets_per_length[k] - cutoff_;
    if (counts()[k] > 1 && room >= wanted_skin_ / 2) skin_ = std::min(skin_, room);
  }
  for (int k = 0; k < dimensions(); ++k) ring_[k] = Index(ring_for(cell_, k, cutoff_ + skin_));
  squared_leash_ = 0.25 * skin_ * skin_;
}

// Two particles that were not listed have come closer by what their distance has shrunk with the
// box, and by what each has moved against it. Wall particles are placed only in a sort.
void BucketGrid::change(const Cell& box) {
  if (!has_pairs() || is_over_grid_)
    throw Error(
        "the domain can change only for particles that have a cutoff, and lie over no grid");
  for (int k = 0; k < dimensions(); ++k)
    if (const Sides sides = box.axis(k).sides;
        sides.lower != axis(k).sides.lower || sides.upper != axis(k).sides.upper)
      throw Error("the new domain has other conditions along ", axis_names[k],
                  "; start from a copy of domain(), and change only its corners and tilt");
  check_size(box.flipped(flips_for(box)));

  box_ = box;
  cell_ = box.flipped(flips_);
  drift_ = sorted_.cell.deformation_to(cell_);
  has_changed_ = is_deformed_ = true;
  const double skin_left = skin_ - drift_.most_shrinkage() * (cutoff_ + skin_);
  squared_leash_ = skin_left >= 0 && !has_wall_particles() ? 0.25 * skin_left * skin_left : -1;
}

void BucketGrid::scale_skin_to(double cutoff) {
  if (has_default_skin_) wanted_skin_ = default_skin * cutoff;
}

Cuts BucketGrid::cuts() const {
  Cuts cuts;
  for (int k = 0; k < 3; ++k) {
    const Index blocks = (counts()[k] + block_side_ - 1) / block_side_;
    for (Index i = 0; i <= blocks; ++i) cuts[k].push_back(i * counts()[k] / blocks);
  }
  return cuts;
}

Address BucketGrid::periods(Address bucket) const {
  Address periods;
  for (int k = 0; k < dimensions(); ++k)
    if (axis(k).periodic() && (bucket[k] < 0 || bucket[k] >= counts()[k]))
      periods[k] = floor_divide(bucket[k], counts()[k]);
  return periods;
}

Box BucketGrid::interior() const {
  Box interior = Box::everything();
  for (int k = 0; k < dimensions(); ++k) {
    if (!axis(k).periodic()) continue;
    interior.lo[k] = ring_[k];
    interior.hi[k] = counts()[k] - ring_[k];
  }
  return interior;
}

// Lattice point i is in the middle of the i-th of `lattice_` equal parts of an edge. The first
// bucket behind a wall holds all the layers that a particle can reach.
Box BucketGrid::wall_lattice(Address bucket) const {
  if (!has_wall_particles()) return {};
  bucket = original(bucket);
  Box part{{}, ones};
  for (int k = 0; k < dimensions(); ++k) {
    if (bucket[k] < -1 || bucket[k] > counts()[k]) return {};
    const Sides sides = axis(k).sides;
    const double points = double(lattice_[k]);
    const auto first_in = [&](Index i) {
      return Index(std::ceil(double(i) / double(counts()[k]) * points - 0.5));
    };
    const auto layers = [&](Condition side) {
      const double within_cutoff =
          std::ceil(cutoff_ * points / sorted_.cell.height(k) - 0.5 + margin);
      return side == Condition::wall ? Index(std::min(within_cutoff, 2.0 * deepest_wall)) : 0;
    };
    part.lo[k] = bucket[k] < 0 ? -layers(sides.lower) : first_in(bucket[k]);
    part.hi[k] =
        bucket[k] < counts()[k] ? first_in(bucket[k] + 1) : lattice_[k] + layers(sides.upper);
  }
  return part;
}

void BucketGrid::add_wall_points(Address bucket, std::vector<double>& points) const {
  const Vec3 shift = sorted_.cell.shift(periods(bucket));
  for_each_address(wall_lattice(bucket), [&](Address index) {
    Vec3 point = sorted_.cell.origin();
    for (int k = 0; k < dimensions(); ++k)
      point += (double(index[k]) + 0.5) * (sorted_.cell.edge(k) / double(lattice_[k]));
    point += shift;
    points.insert(points.end(), point.begin(), point.begin() + dimensions());
  });
}

Index BucketGrid::wall_number(const double* point) const {
  constexpr Index most_layers = 2 * deepest_wall;
  std::uint64_t number = 0;
  for (int k = 0; k < dimensions(); ++k) {
    const double along = sorted_.cell.depth(k, point) / sorted_.cell.height(k);
    Index index = Index(std::floor(along * double(lattice_[k])));
    if (axis(k).periodic()) index -= floor_divide(index, lattice_[k]) * lattice_[k];
    number = number * (lattice_[k] + 2 * most_layers) + (index + most_layers);
  }
  return Index(number % (std::uint64_t{1} << 62));
}

} // namespace hpcweave::particle::detail
