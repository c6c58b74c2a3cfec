/// Coefficients that are the same everywhere. Kernels work out each row from its indices, so no
/// level stores a matrix.
#pragma once

#include <hpcweave/solvers/detail/medium.hpp>

namespace hpcweave::solvers::detail {

template <int D> class UniformRows {
public:
  UniformRows(const Shape& shape, double a, const Vec<D>& b) : a_(a), b_(b), geometry_(shape, b) {}

  auto argument() const {
    return sgrid::detail::Computed(
        [a = a_, geometry = geometry_](Address at) { return geometry.row(a, at); });
  }
  static Row<D> row(const Row<D>& computed) { return computed; }
  UniformRows coarsened(const Level<D>& /*fine*/, const Level<D>& coarse,
                        const Coarsening& /*coarsening*/) const {
    return {coarse.shape, a_, b_};
  }

private:
  double a_;
  Vec<D> b_;
  Geometry<D> geometry_;
};

template <int D>
Medium<D> uniform_medium(const Level<D>& level, double a, const Vec<D>& b,
                         std::source_location site) {
  hpcweave::detail::receive(site, a, b);
  require_finite_mass(a, site);
  const auto matrix_with = [&](double mass) {
    return std::make_shared<MatrixOf<D, UniformRows<D>>>(level,
                                                         UniformRows<D>(level.shape, mass, b));
  };
  Medium<D> medium{matrix_with(a), matrix_with(std::abs(a)), a != 0, {}, {}};
  for (int axis = 0; axis < D; ++axis) {
    if (!(b[axis] > 0) || !std::isfinite(b[axis]))
      throw error_at(site, "multigrid's b must be positive and finite, not ", b[axis]);
    medium.diffusivity[axis] = b[axis];
  }

  medium.add_inflow = [geometry = Geometry<D>(level.shape, b)](const Face<D>& face,
                                                               const Scalar<D>& u, Scalar<D>& r) {
    for_each(face.range, geometry.volumes(), face.ghosts(u), face.images(u), write(r),
             [link = geometry.axes[face.axis].below.usual()](double volume, double ghost,
                                                             double image, double& r) {
               r += volume * link * (ghost - image);
             });
  };
  return medium;
}

} // namespace hpcweave::solvers::detail
