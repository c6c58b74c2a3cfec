/// Coefficients that fields give: a at the unknowns, and b in the cells.
///
/// A link has the harmonic mean of the cells that it runs through, and the arithmetic mean of
/// those that it runs between. Both are exact for layers.
#pragma once

#include <hpcweave/solvers/detail/medium.hpp>
#include <hpcweave/solvers/detail/stored_rows.hpp>

namespace hpcweave::solvers::detail {

/// A kernel argument that stands for a field of one value.
template <class T> auto everywhere(T value) {
  return sgrid::detail::Computed([value](Address /*at*/) { return value; });
}

/// b along `axis`: the mean over the cells that the box's face across that axis touches, in the
/// stencil's own layer of cells or in that `before` it. `staggering` is 1/2 on staggered axes.
template <class B, int D>
HPCWEAVE_PART_OF_SWEEP double mean_in_layer(const Stencil<B, D>& b, int axis, bool before,
                                            const Vec<D>& staggering) {
  const Vec<D> far = with(staggering, axis, before ? 1 : 0);
  return sum_over_corners<-1>([&](auto... offsets) { return along(axis, b(offsets...)); },
                              on_all_axes<D>(1) - far, far);
}

/// b at a side, from the three layers next to it: to second order if it is smooth, and that of the
/// first layer if it jumps.
inline double at_side(double first, double second, double third) {
  const double near = first / second, far = second / third;
  const double gentler = std::max(std::min(near, far), std::min(std::max(near, far), 1.0));
  return first * std::sqrt(gentler);
}

/// `B` is double or Vec<D>.
template <int D, class B> class Diffusivity {
public:
  /// Copies `b`, which is a field or a constant. Throws unless it is positive and finite.
  template <class Given>
  Diffusivity(const Level<D>& level, const Sides& sides, const Given& b, std::source_location site)
      : level_(level), values_(level.grid, "b", sgrid::neumann()) {
    for (int axis = 0; axis < D; ++axis) {
      staggering_[axis] = level.shape.axis(axis).is_staggered ? 0.5 : 0;
      if (sides[2 * axis].kind == dsl::SideRule::Kind::periodic)
        values_.set_boundary(both_sides_of(axis), sgrid::periodic());
    }
    if constexpr (std::is_same_v<Given, sgrid::Field<B, D>>) {
      if (b.grid().state() != level.grid.state() || b.centring() != sgrid::Centring::cell)
        throw error_at(site, "multigrid's b, field '", b.name(),
                       "', must be on the cells of the unknown field's grid");
      take(b, site);
    } else {
      take(everywhere(B(b)), site);
    }
  }

  /// Each axis's mean share of the links at an unknown, over the spacing's part in that.
  std::array<double, 3> typical() const {
    std::array<double, 3> typical{1, 1, 1};
    if constexpr (!std::is_same_v<B, double>) {
      const Vec<D> scale = Vec<D>::from([&](int k) { return level_.shape.axis(k).inverse_square; });
      std::array<Sum<double>, D> shares;
      for_each(level_.grid.cells(), values_, shares, [scale](Vec<D> b, auto shares) {
        for (int axis = 0; axis < D; ++axis) shares[axis] += b[axis] / dot(b, scale);
      });
      for (int axis = 0; axis < D; ++axis) typical[axis] = shares[axis].value();
    }
    return typical;
  }

  /// For a = 1.
  StoredRows<D> rows() const {
    StoredRows<D> rows(level_);
    for_each(rows.range(level_), addresses(), values_, write(rows.links()),
             [geometry = Geometry<D>(level_.shape),
              staggering = staggering_](Address at, const Stencil<B, D>& b, Links<D>& links) {
               links.below = Vec<D>::from([&](int axis) {
                 const double before = mean_in_layer(b, axis, true, staggering),
                              own = mean_in_layer(b, axis, false, staggering);
                 const double mean = staggering[axis] != 0 ? before : 2 / (1 / before + 1 / own);
                 return geometry.times_area(mean * geometry.axes[axis].link_to(at[axis]), axis, at);
               });
               links.mass = geometry.times_volume(1, at);
             });
    return rows;
  }

  void add_inflow(const Face<D>& face, const Scalar<D>& u, Scalar<D>& r) const {
    using Layer = const Stencil<B, D>&;
    const Geometry<D> geometry(level_.shape);
    for_each(face.range, geometry.volumes(), face.ghosts(u), face.images(u), face.layer(values_, 0),
             face.layer(values_, 1), face.layer(values_, 2), write(r),
             [axis = face.axis, link = geometry.axes[face.axis].below.usual(),
              staggering = staggering_](double volume, double ghost, double image, Layer first,
                                        Layer second, Layer third, double& r) {
               const double b = at_side(mean_in_layer(first, axis, false, staggering),
                                        mean_in_layer(second, axis, false, staggering),
                                        mean_in_layer(third, axis, false, staggering));
               r += volume * link * b * (ghost - image);
             });
  }

private:
  void take(const auto& given, std::source_location site) {
    Max<int> faults;
    for_each(level_.grid.cells(), given, write(values_), faults, [](B b, B& copy, auto faults) {
      copy = b;
      faults.offer(sum_over_axes<D>([&](int axis) {
                     const double value = along(axis, b);
                     return value > 0 && value <= std::numeric_limits<double>::max() ? 0 : 1;
                   }) > 0);
    });
    if (faults.value() > 0)
      throw error_at(site, "multigrid's b must be positive and finite, and is not in the cell ",
                     faults.location());
  }

  Level<D> level_;
  sgrid::Field<B, D> values_; ///< mirrored beyond the sides that are not periodic
  Vec<D> staggering_{};
};

/// The least and the greatest of a.
template <int D>
std::array<double, 2> bounds_of(double a, const Level<D>& /*level*/, std::source_location site) {
  hpcweave::detail::receive(site, a);
  return {a, a};
}
template <int D>
std::array<double, 2> bounds_of(const Scalar<D>& a, const Level<D>& level,
                                std::source_location site) {
  if (a.grid().state() != level.grid.state() || a.centring() != level.centring)
    throw error_at(site, "multigrid's a, field '", a.name(),
                   "', must have the grid and the centring of the unknown field");
  if (level.unknowns().size() == 0) return {};
  Min<double> least;
  Max<double> greatest;
  for_each(level.unknowns(), a, least, greatest, [](double a, auto least, auto greatest) {
    least.offer(a);
    greatest.offer(a);
  });
  return {least.value(), greatest.value()};
}

/// `a` is a number or a field.
template <int D, class A, class B>
Medium<D> varying_medium(const Level<D>& level, const A& a, Diffusivity<D, B> b,
                         std::source_location site) {
  const auto [least, greatest] = bounds_of(a, level, site);
  require_finite_mass(least + greatest, site);
  const auto matrix_with = [&](bool magnitudes) {
    StoredRows<D> rows = b.rows();
    const auto scale_masses = [&](const auto& factors) {
      for_each(
          level.unknowns(), factors, write(rows.links()),
          [magnitudes](double a, Links<D>& links) { links.mass *= magnitudes ? std::abs(a) : a; });
    };
    if constexpr (std::is_arithmetic_v<A>)
      scale_masses(everywhere(double(a)));
    else
      scale_masses(a);
    return std::make_shared<MatrixOf<D, StoredRows<D>>>(level, std::move(rows));
  };
  Medium<D> medium{matrix_with(false), {}, least != 0 || greatest != 0, b.typical(), {}};
  medium.definite_matrix = least < 0 ? matrix_with(true) : medium.matrix;
  medium.add_inflow = [b = std::make_shared<Diffusivity<D, B>>(std::move(b))](
                          const Face<D>& face, const Scalar<D>& u, Scalar<D>& r) {
    b->add_inflow(face, u, r);
  };
  return medium;
}

} // namespace hpcweave::solvers::detail
