#include <hpcweave/error.hpp>
#include <hpcweave/solvers/detail/shape.hpp>

namespace hpcweave::solvers::detail {
namespace {

using Kind = dsl::SideRule::Kind;

/// An end that lies within the grid, beside values that are given.
constexpr Axis::End inner_end{.gap = 0.5};

Axis::End end_at(const sgrid::detail::FieldState& field, int side, LinearPart rule,
                 std::source_location site) {
  const auto refuse = [&](const char* fault, const char* remedy) {
    return error_at(site, "field '", field.store().name(), "' ", fault, " its ",
                    dsl::side_name(side), " side; ", remedy);
  };
  if (rule.kind == Kind::none)
    throw refuse("has no condition on", "multigrid needs wall, dirichlet, neumann or periodic");
  if (rule.kind == Kind::periodic) return inner_end;
  if (rule.slope == 1) return {.is_insulated = true};
  if (field.grid().is_staggered(field.centring(), side / 2)) {
    if (rule.slope == -1) return {.gap = inner_end.gap, .has_fixed_nodes = true};
    throw refuse("has values that lie on", "there multigrid takes wall, neumann or periodic");
  }
  if (rule.slope < -1 || rule.slope > 1)
    throw refuse("magnifies its image beyond", "multigrid needs a factor from -1 to 1");
  return {.gap = 1 / (1 - rule.slope) - 0.5};
}

} // namespace

Shape::Shape(const sgrid::detail::FieldState& field, const Sides& sides, const Box& box,
             std::source_location site)
    : dimensions_(field.grid().dimensions) {
  for (int number = 0; number < dimensions_; ++number) {
    const double spacing = field.grid().spacing(number);
    Axis& axis = axes_[number];
    axis.is_staggered = field.grid().is_staggered(field.centring(), number);
    axis.inverse_square = 1 / (spacing * spacing);

    const std::array reaches{box.lo[number] == 0,
                             box.hi[number] == field.store().domain().hi[number]};
    axis.is_periodic = sides[2 * number].kind == Kind::periodic && reaches[0] && reaches[1];
    for (const int high : {0, 1}) {
      const int side = 2 * number + high;
      axis.ends[high] = reaches[high] ? end_at(field, side, sides[side], site) : inner_end;
    }
    axis.begin = box.lo[number] + axis.ends[0].has_fixed_nodes;
    axis.end = box.hi[number] - axis.ends[1].has_fixed_nodes;
  }
}

Box Shape::unknowns() const {
  Box box;
  for (int number = 0; number < 3; ++number) {
    box.lo[number] = axes_[number].begin;
    box.hi[number] = std::max(axes_[number].begin, axes_[number].end);
  }
  return box;
}

Weights Shape::weights(int number, double diffusivity) const {
  const Axis& axis = axes_[number];
  const bool is_single = axis.count() == 1;
  const double first_width = is_single ? axis.last_width : axis.width;
  const auto link_over = [&](double distance) {
    return diffusivity * axis.inverse_square / distance;
  };
  const auto link_at = [&](const Axis::End& end, double width) {
    if (axis.is_periodic) return is_single ? 0 : link_over((axis.width + axis.last_width) / 2);
    if (end.is_insulated) return 0.0;
    return link_over(is_finest_ ? 1 : width / 2 + end.gap);
  };
  // Half of the box of a node on a side lies outside.
  const auto outside = [&](int high) {
    return axis.is_staggered && axis.ends[high].is_insulated ? 0.5 : 0;
  };
  const Index first = axis.begin, last = axis.end - 1;
  const double link = link_over(axis.width);
  const double last_link = link_over((axis.width + axis.last_width) / 2);
  return {.last = last,
          .width = {axis.width,
                    {first, first_width - outside(0) - (is_single ? outside(1) : 0)},
                    {last, axis.last_width - outside(1)}},
          .below = {link, {first, link_at(axis.ends[0], first_width)}, {last, last_link}},
          .above = {link, {last, link_at(axis.ends[1], axis.last_width)}, {last - 1, last_link}}};
}

bool Shape::is_closed() const {
  return std::all_of(axes_.begin(), axes_.begin() + dimensions_, [](const Axis& axis) {
    return axis.is_periodic || (axis.ends[0].is_insulated && axis.ends[1].is_insulated);
  });
}

Coarsening Shape::coarsening(const std::array<double, 3>& diffusivity) const {
  std::array<double, 3> strengths{};
  for (int number = 0; number < dimensions_; ++number)
    if (const Axis& axis = axes_[number]; axis.count() > 1)
      strengths[number] = diffusivity[number] * axis.inverse_square / (axis.width * axis.width);

  // Joining weakens an axis fourfold, so all end up within a factor of two.
  const double enough = std::ranges::max(strengths) / 2;
  Coarsening coarsening;
  for (int number = 0; number < dimensions_; ++number) {
    if (axes_[number].count() == 1 || strengths[number] < enough) continue;
    coarsening.ratio[number] = 2;
    coarsening.offset[number] = axes_[number].begin % 2;
  }
  return coarsening;
}

Shape Shape::coarsened(const Coarsening& coarsening) const {
  Shape coarse = *this;
  coarse.is_finest_ = false;
  for (int number = 0; number < dimensions_; ++number) {
    if (coarsening.ratio[number] == 1) continue;
    Axis& axis = coarse.axes_[number];
    const Index count = axis.count();
    if (count % 2 == 0) axis.last_width += axis.width;
    axis.width *= 2;
    axis.begin /= 2;
    axis.end = axis.begin + (count + 1) / 2;
  }
  return coarse;
}

} // namespace hpcweave::solvers::detail
