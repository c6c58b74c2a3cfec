/// What a solver needs to know of a field's boundary conditions: their linear part.
#pragma once

#include <hpcweave/sgrid/detail/field_state.hpp>

namespace hpcweave::solvers::detail {

/// The value beyond a side is `slope` times its image, plus something that the field does not
/// affect. So the slope is 0 for `dirichlet`, -1 for `wall`, and 1 for `neumann` and `periodic`.
struct LinearPart {
  dsl::SideRule::Kind kind = dsl::SideRule::Kind::none;
  double slope = 0;

  bool operator==(const LinearPart&) const = default;
};

using Sides = std::array<LinearPart, 6>;

/// Of a field of doubles, whose conditions it tries on a few values. Throws if one is not linear.
Sides find_sides(const sgrid::detail::FieldState& field, std::source_location site);

/// The same, once no aspect holds back a change of the conditions.
inline Sides sides_of(const sgrid::detail::FieldState& field, std::source_location site) {
  dsl::observe(field.grid());
  return find_sides(field, site);
}

} // namespace hpcweave::solvers::detail
