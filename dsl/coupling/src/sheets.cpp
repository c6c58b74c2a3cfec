#include <hpcweave/coupling/detail/sheets.hpp>

namespace hpcweave::coupling::detail {
namespace {

using particle::detail::BucketGrid;

/// In cells: how well the domain must fit the grid, and what a sheet adds for that and for
/// rounding.
constexpr double tolerance = 1e-6, slack = 1e-3;
constexpr double most_values = 1 << 29;

void check_geometry(const BucketGrid& buckets, const FieldState& field, std::source_location site) {
  const sgrid::detail::GridShape& grid = field.grid().shape;
  const std::string& name = field.store().name();
  if (buckets.dimensions() != grid.dimensions)
    throw error_at(site, "the particles have ", buckets.dimensions(), " dimensions, but field '",
                   name, "' has ", grid.dimensions);
  if (buckets.box().is_triclinic() || buckets.has_changed())
    throw error_at(site, "field '", name, "' needs particles in a rectangular box that never ",
                   "changes; make them with over(grid)");
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const BucketGrid::Axis& domain = buckets.axis(axis);
    constexpr auto open = particle::Condition::open;
    if (buckets.locator().folds && (domain.sides.lower == open || domain.sides.upper == open))
      throw error_at(site, "particles with a cutoff and an open side can use field '", name,
                     "' only if they are made with over(grid)");
    const double spacing = field.grid().spacing(axis), lower = grid.origin[axis];
    const double upper = lower + spacing * double(grid.cells[axis]);
    const double below = (domain.lower - lower) / spacing, above = (upper - domain.upper) / spacing;
    if (std::min(below, above) < -tolerance ||
        (domain.periodic() && std::max(below, above) > tolerance))
      throw error_at(site, "along ", "xyz"[axis], " the particles' domain runs from ", domain.lower,
                     " to ", domain.upper, ", but the grid of field '", name, "' from ", lower,
                     " to ", upper, "; make the particles with over(grid)");
    if (domain.periodic() && field.rule(2 * axis).kind != dsl::SideRule::Kind::periodic)
      throw error_at(site, "the particles are periodic along ", "xyz"[axis], ", but field '", name,
                     "' is not; give it periodic(), or give the particles walls");
  }
}

/// For the buckets from `first` up to `end`. Its stride is not set.
SheetAxis sheet_axis(const BucketGrid& buckets, const FieldState& field, Shape shape, int axis,
                     Index first, Index end) {
  const sgrid::detail::Placement values = field.grid().placement(field.centring());
  const auto cells = double(field.grid().cells[axis]);
  const bool is_periodic = buckets.axis(axis).periodic();
  SheetAxis sheet;
  sheet.origin = values.origin[axis];
  sheet.scale = 1 / values.spacing[axis];
  // Only particles with a cutoff can be beyond a periodic side.
  const double outside =
      is_periodic && buckets.has_pairs() ? buckets.leeway(axis) * sheet.scale : 0;
  const double bias = 2 + std::ceil(std::min(outside, most_values));
  sheet.shift = bias + 1 - 0.5 * width_of(shape) - values.offset[axis];
  // On the upper side itself, a particle would cover a value beyond it with a weight of zero.
  sheet.least = is_periodic ? 0 : sheet.shift;
  sheet.most = is_periodic ? 2 * most_values : std::nextafter(cells + sheet.shift, 0);
  sheet.period = is_periodic ? int(cells) : 0;

  // Without a cutoff, particles are always in the domain, which one block may span.
  const bool is_whole = !buckets.has_pairs() && end - first == buckets.counts()[axis];
  const auto [least, most] =
      particle::detail::range_of(buckets, axis, first, end, is_whole ? 0 : buckets.leeway(axis));
  const auto index_at = [&](double x, double more) {
    const double reach = 2 * most_values * values.spacing[axis]; // spares an overflow
    const double place = std::clamp(x - sheet.origin, -reach, reach) * sheet.scale + sheet.shift;
    // Beyond a periodic side, the sheet holds the images of particles that have been wrapped.
    const double least_place = is_periodic ? -sheet.most : sheet.least;
    return int(std::floor(std::clamp(place + more, least_place, sheet.most)));
  };
  sheet.lowest = index_at(least, -slack);
  sheet.highest = index_at(most, slack);
  sheet.start = sheet.lowest - int(bias);
  sheet.size = sheet.highest - sheet.lowest + width_of(shape);
  return sheet;
}

} // namespace

Sheets::Sheets(const Engine& engine, const FieldState& field, Shape shape,
               std::source_location site)
    : cuts_(&engine.cuts), shape_(ones) {
  check_geometry(engine.grid, field, site);
  const auto check_size = [&](double values) {
    if (values > most_values)
      throw error_at(site, "field '", field.store().name(), "' has over 2^29 values along an ",
                     "axis, or under one block of particles; give those a smaller .block or .skin");
  };
  Index stride = 1;
  for (int axis = 0; axis < 3; stride *= shape_[axis++]) {
    check_size(double(field.grid().cells[axis]));
    const std::vector<Index>& cuts = engine.cuts[axis];
    axes_[axis].resize(cuts.size() - 1);
    for (std::size_t i = 0; i + 1 < cuts.size() && axis < engine.grid.dimensions(); ++i) {
      SheetAxis& sheet = axes_[axis][i] =
          sheet_axis(engine.grid, field, shape, axis, cuts[i], cuts[i + 1]);
      sheet.stride = int(stride);
      shape_[axis] = std::max<Index>(shape_[axis], sheet.size);
    }
    check_size(double(stride * shape_[axis]));
  }
}

Sheet Sheets::of(const Block& block) const {
  Sheet sheet;
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<Index>& cuts = (*cuts_)[axis];
    sheet[axis] = axes_[axis][std::ranges::lower_bound(cuts, block.box.lo[axis]) - cuts.begin()];
  }
  return sheet;
}

Box Sheets::box_of(const Block& block) const {
  const auto [x, y, z] = of(block);
  const Address first{x.start, y.start, z.start};
  return {first, first + Address{x.size, y.size, z.size}};
}

} // namespace hpcweave::coupling::detail
