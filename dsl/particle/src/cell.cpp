#include <hpcweave/error.hpp>
#include <hpcweave/particle/detail/cell.hpp>

#include <cfloat>
#include <sstream>

namespace hpcweave::particle::detail {
namespace {

/// Scaled first, since the square of a length may overflow.
Vec3 direction_of(const Vec3& v) {
  const Vec3 scaled = v / std::max({std::abs(v[0]), std::abs(v[1]), std::abs(v[2])});
  return scaled / norm(scaled);
}

/// Of the faces of axis `k`, towards the upper.
Vec3 normal_of(const std::array<Vec3, 3>& edges, int k) {
  const Vec3 normal =
      direction_of(cross(direction_of(edges[(k + 1) % 3]), direction_of(edges[(k + 2) % 3])));
  return dot(normal, edges[k]) < 0 ? -normal : normal;
}

double height_of(const std::array<Vec3, 3>& edges, int k) {
  return dot(normal_of(edges, k), edges[k]);
}

} // namespace

// Gershgorin's circles bound the least eigenvalue of the matrix times its transpose.
double Deformation::most_shrinkage() const {
  std::array<Vec3, 3> rows = strain;
  for (int k = 0; k < 3; ++k) rows[k][k] += 1;
  double least = 1;
  for (int k = 0; k < 3; ++k)
    least = std::min(least, dot(rows[k], rows[k]) - std::abs(dot(rows[k], rows[(k + 1) % 3])) -
                                std::abs(dot(rows[k], rows[(k + 2) % 3])));
  return 1 - std::sqrt(std::max(least, 0.0));
}

bool Cell::is_upright(int k) const {
  return edges_[k][k] > 0 && edges_[(k + 1) % 3][k] == 0 && edges_[(k + 2) % 3][k] == 0;
}

void Cell::check() const {
  bool leans = false;
  for (int k = 0; k < 3; ++k) leans |= edges_[k][(k + 1) % 3] != 0 || edges_[k][(k + 2) % 3] != 0;
  for (int k = 0; k < dimensions_; ++k) {
    const Axis& axis = axes_[k];
    if (!leans && !(axis.lower < axis.upper))
      throw Error("the domain runs from ", axis.lower, " to ", axis.upper, " along ", axis_names[k],
                  "; its upper bound must be above its lower");
    if (leans && !(height_of(edges_, k) > 1e-9 * dot(direction_of(edges_[k]), edges_[k])))
      throw Error("the domain is flat, or not finite; its edges must span a volume");
    if (axis.periodic() != (axis.sides.upper == Condition::periodic))
      throw Error("only one side along ", axis_names[k], " is periodic; make it both or neither");
  }
}

void Cell::measure() {
  is_triclinic_ = !(is_upright(0) && is_upright(1) && is_upright(2));
  blur_ = 0;
  for (int k = 0; k < dimensions_; ++k) blur_ = std::max(blur_, 0x1p-49 * bounds(k).furthest());

  for (int k = 0; k < 3; ++k) {
    Slab& slab = slabs_[k] = {};
    if (is_upright(k)) {
      slab.normal[k] = 1;
      slab.faces = {axes_[k].lower, axes_[k].upper};
    } else {
      slab.normal = normal_of(edges_, k);
      slab.faces.least = dot(slab.normal, origin());
      slab.faces.most = slab.faces.least + dot(slab.normal, edges_[k]);
    }
    const double play = is_upright(k) ? 0 : blur_;
    slab.allowed = {axes_[k].sides.lower == Condition::wall ? slab.faces.least - play : -DBL_MAX,
                    axes_[k].sides.upper == Condition::wall ? slab.faces.most + play : DBL_MAX};
  }
}

Cell::Interval Cell::bounds(int k) const {
  if (is_upright(k)) return {axes_[k].lower, axes_[k].upper};
  Interval bounds{axes_[k].lower, axes_[k].lower};
  for (const Vec3& edge : edges_) (edge[k] < 0 ? bounds.least : bounds.most) += edge[k];
  return bounds;
}

bool Cell::has_walls() const {
  return std::ranges::any_of(axes_, [](const Axis& axis) {
    return axis.sides.lower == Condition::wall || axis.sides.upper == Condition::wall;
  });
}

Cell::Interval Cell::between_walls(int k) const {
  return is_upright(k) ? slabs_[k].allowed : Interval{-DBL_MAX, DBL_MAX};
}

std::string Cell::objection(const double* point) const {
  std::ostringstream text;
  text.precision(10);
  // The sign of a NaN depends on the instructions that made it.
  for (int k = 0; k < dimensions_; ++k)
    text << (k == 0 ? "is at (" : ", ") << (std::isnan(point[k]) ? std::abs(point[k]) : point[k]);
  for (int k = 0; k < dimensions_; ++k)
    if (!std::isfinite(level(k, point))) return text.str() + "), which is not finite";

  for (int k = 0; k < dimensions_; ++k) {
    const double at = level(k, point);
    const double wall = std::clamp(at, slabs_[k].allowed.least, slabs_[k].allowed.most);
    if (at == wall) continue;
    if (is_upright(k))
      text << "), behind the wall at " << axis_names[k] << " = " << wall;
    else
      text << "), behind the " << (at < wall ? "lower" : "upper") << " wall along "
           << axis_names[k];
    break;
  }
  return text.str();
}

Deformation Cell::deformation_to(const Cell& other) const {
  Deformation deformation{origin(), other.origin() - origin()};
  for (int k = 0; k < dimensions_; ++k)
    for (int c = 0; c < dimensions_; ++c)
      deformation.strain[c] += (other.edges_[k][c] - edges_[k][c]) / height(k) * slabs_[k].normal;
  return deformation;
}

// Taking edge `k` from another changes no height but that of `k`, so the flips come to an end.
Flips Cell::flips_to_least_tilt() const {
  Flips flips = no_flips;
  std::array<Vec3, 3> edges = edges_;
  const auto try_flip = [&](int leaning, int k) {
    if (leaning == k || !axes_[leaning].periodic() || !axes_[k].periodic()) return false;
    const double periods = std::round(edges[leaning][k] / edges[k][k]);
    if (periods == 0 || !(std::abs(periods) < 0x1p30)) return false;
    std::array<Vec3, 3> tried = edges;
    tried[leaning] -= periods * edges[k];
    if (!(height_of(tried, k) > (1 + 1e-9) * height_of(edges, k))) return false;
    edges = tried;
    for (int c = 0; c < 3; ++c) flips[leaning][c] -= Index(periods) * flips[k][c];
    return true;
  };
  for (bool has_flipped = is_triclinic_; std::exchange(has_flipped, false);)
    for (int leaning = 0; leaning < dimensions_; ++leaning)
      for (int k = dimensions_ - 1; k >= 0; --k) has_flipped |= try_flip(leaning, k);
  return flips;
}

Cell Cell::flipped(const Flips& flips) const {
  Cell cell = *this;
  if (flips == no_flips) return cell;
  for (int k = 0; k < dimensions_; ++k) {
    const Vec3& edge = cell.edges_[k] = shift(flips[k]);
    if (edge[k] != edges_[k][k]) cell.axes_[k].upper = axes_[k].lower + edge[k];
  }
  cell.measure();
  return cell;
}

} // namespace hpcweave::particle::detail
