/// The coefficients of a u - div(b grad u), as the finest level needs them.
#pragma once

#include <hpcweave/solvers/detail/matrix.hpp>

#include <functional>

namespace hpcweave::solvers::detail {

template <int D> struct Medium {
  std::shared_ptr<const Matrix<D>> matrix;
  /// That with |a| for a, which is safe to smooth with. It is the same one unless a is negative.
  std::shared_ptr<const Matrix<D>> definite_matrix;
  bool has_mass = false;             ///< a is not zero everywhere
  std::array<double, 3> diffusivity; ///< typical of each axis, in proportion
  /// Adds to r what the gradient of u drives in through an insulated side.
  std::function<void(const Face<D>& face, const Scalar<D>& u, Scalar<D>& r)> add_inflow;
};

/// A diffusivity is a number, or has one for each axis.
inline double along(int /*axis*/, double b) { return b; }
template <int D> double along(int axis, const Vec<D>& b) {
  return sum_over_axes<D>([&](int each) { return each == axis ? b[each] : 0; });
}

inline void require_finite_mass(double a, std::source_location site) {
  if (!std::isfinite(a)) throw error_at(site, "multigrid's a must be finite, not ", std::abs(a));
}

} // namespace hpcweave::solvers::detail
