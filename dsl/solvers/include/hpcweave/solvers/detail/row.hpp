/// One row of the matrix of a u - div(b grad u), as kernels see it. A row is the equation's
/// integral over the unknown's box, which makes the matrix symmetric.
#pragma once

#include <hpcweave/sgrid/for_each.hpp>
#include <hpcweave/solvers/detail/shape.hpp>
#include <hpcweave/vec.hpp>

namespace hpcweave::solvers::detail {

using sgrid::Stencil;
template <int D> using Scalar = sgrid::Field<double, D>;

// Nothing here holds a loop, since compilers vectorise only the innermost loop around a kernel.

template <int D> Vec<D> on_all_axes(double value) {
  return Vec<D>::from([value](int /*axis*/) { return value; });
}

/// `vector`, but for `value` on that axis.
template <int D> Vec<D> with(const Vec<D>& vector, int axis, double value) {
  return Vec<D>::from([&](int each) { return each == axis ? value : vector[each]; });
}

/// The sum of `term(axis)`.
template <int D> double sum_over_axes(const auto& term) {
  if constexpr (D == 1)
    return term(0);
  else
    return sum_over_axes<D - 1>(term) + term(D - 1);
}

/// The sum of `value(offsets...)` over all offsets of 0 or `Step`, each times `near` or `far` for
/// every axis.
template <Index Step, int D, class... Offsets>
HPCWEAVE_PART_OF_SWEEP double sum_over_corners(const auto& value, const Vec<D>& near,
                                               const Vec<D>& far, Offsets... offsets) {
  if constexpr (constexpr int axis = D - 1 - int(sizeof...(offsets)); axis < 0)
    return value(offsets...);
  else
    return near[axis] * sum_over_corners<Step>(value, near, far, Index{0}, offsets...) +
           far[axis] * sum_over_corners<Step>(value, near, far, Step, offsets...);
}

template <int D> struct Row {
  Vec<D> below, above; ///< the links along each axis
  double mass;

  double diagonal() const {
    return mass + sum_over_axes<D>([&](int axis) { return below[axis] + above[axis]; });
  }
  /// Differences lose nothing to rounding where a large coefficient keeps u nearly constant.
  double times(const Stencil<double, D>& u) const {
    const double own = u;
    return mass * own + sum_over_axes<D>([&](int axis) {
             return below[axis] * (own - u.along(axis, -1)) +
                    above[axis] * (own - u.along(axis, 1));
           });
  }
};

/// The boxes of a level's unknowns.
template <int D> struct Geometry {
  explicit Geometry(const Shape& shape, const Vec<D>& diffusivity = on_all_axes<D>(1)) {
    for (int axis = 0; axis < D; ++axis) axes[axis] = shape.weights(axis, diffusivity[axis]);
  }

  /// `factor` times the area of the box's face across `axis`. The width along x comes last, so
  /// that the rest stays outside a kernel's loop.
  template <int Other = D - 1> double times_area(double factor, int axis, Address at) const {
    if constexpr (Other < 0)
      return factor;
    else
      return times_area<Other - 1>(axis == Other ? factor : factor * axes[Other].width(at[Other]),
                                   axis, at);
  }
  double times_volume(double factor, Address at) const { return times_area(factor, D, at); }

  /// Where the equation's `a` and diffusivity are the same everywhere.
  Row<D> row(double a, Address at) const {
    return {Vec<D>::from([&](int k) { return times_area(axes[k].below(at[k]), k, at); }),
            Vec<D>::from([&](int k) { return times_area(axes[k].above(at[k]), k, at); }),
            times_volume(a, at)};
  }
  /// A kernel argument: the volume of the box.
  auto volumes() const {
    return sgrid::detail::Computed(
        [geometry = *this](Address at) { return geometry.times_volume(1, at); });
  }

  std::array<Weights, D> axes;
};

/// A kernel argument: the indices of the cell.
inline auto addresses() {
  return sgrid::detail::Computed([](Address at) { return at; });
}

} // namespace hpcweave::solvers::detail
