#include <hpcweave/error.hpp>
#include <hpcweave/solvers/detail/sides.hpp>

#include <cmath>

namespace hpcweave::solvers::detail {
namespace {

using Kind = dsl::SideRule::Kind;
using sgrid::detail::FieldState;

double slope_of_mirror(const FieldState& field, int side, std::source_location site) {
  const dsl::SideFunction& adjust = field.rule(side).function;
  if (!adjust) return 1;

  // The middle of the side, as boundary values are often singular at its ends.
  const Address end = field.store().domain().hi;
  Address ghost{end.x / 2, end.y / 2, end.z / 2};
  ghost[side / 2] = side % 2 == 0 ? -1 : end[side / 2];
  const auto beyond = [&](double image) {
    adjust(Box::cell(ghost), Window::of(&image), field.grid().time);
    return image;
  };

  // Beside this image, any boundary value is lost to rounding, which leaves the slope exact.
  constexpr double huge = 0x1p600;
  const double offset = beyond(0), slope = beyond(huge) / huge;
  if (!std::isfinite(offset))
    throw error_at(site, "field '", field.store().name(), "' is not finite beyond its ",
                   dsl::side_name(side), " side, so a solve cannot begin");
  const auto is_on_line = [&](double image) {
    const double error = beyond(image) - (offset + slope * image);
    return std::abs(error) <= 1e-12 * (std::abs(offset) + std::abs(image));
  };
  if (!is_on_line(1) || !is_on_line(-huge))
    throw error_at(site, "field '", field.store().name(),
                   "' is not linear in its image beyond its ", dsl::side_name(side),
                   " side, as a solver needs it to be");
  return slope;
}

} // namespace

Sides find_sides(const FieldState& field, std::source_location site) {
  Sides sides;
  for (int side = 0; side < 2 * field.grid().dimensions; ++side) {
    const Kind kind = sides[side].kind = field.rule(side).kind;
    if (kind == Kind::periodic) sides[side].slope = 1;
    if (kind == Kind::mirror) sides[side].slope = slope_of_mirror(field, side, site);
  }
  return sides;
}

} // namespace hpcweave::solvers::detail
