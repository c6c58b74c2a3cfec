/// Lays particles over a grid.
#pragma once

#include <hpcweave/particle/detail/underlay.hpp>
#include <hpcweave/sgrid/grid.hpp>

namespace hpcweave::coupling {

/// For the constructor of Particles: the domain that `grid` fills, periodic unless its `sides` say
/// otherwise. The particles stay on the ranks of the cells under them, also when the load is
/// balanced.
template <int D>
particle::detail::DomainOverGrid<D>
// NOLINTNEXTLINE(modernize-avoid-c-arrays): so that the braces are those of a Domain's sides.
over(const sgrid::Grid<D>& grid, const std::type_identity_t<particle::Sides[D]>& sides = {}) {
  const sgrid::detail::GridShape& shape = grid.state()->shape;
  particle::Domain<D> domain;
  for (int axis = 0; axis < D; ++axis) {
    const double size = shape.size[axis] > 0 ? shape.size[axis] : double(shape.cells[axis]);
    domain.lower[axis] = shape.origin[axis];
    domain.upper[axis] = shape.origin[axis] + size;
    domain.sides[axis] = sides[axis];
  }
  return {domain, {{grid.state(), &grid.state()->env}, shape.cells}};
}

} // namespace hpcweave::coupling
