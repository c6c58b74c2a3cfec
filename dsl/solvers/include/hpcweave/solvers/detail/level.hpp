/// Where the unknowns of one level lie, and how its fields meet those of the next.
///
/// A level is any box of its grid. So it need not cover the coarser grid, nor the level there.
#pragma once

#include <hpcweave/solvers/detail/grid_space.hpp>
#include <hpcweave/solvers/detail/row.hpp>

namespace hpcweave::solvers::detail {

template <int D> std::array<Index, D> leading(Address address) {
  std::array<Index, D> indices;
  for (int axis = 0; axis < D; ++axis) indices[axis] = address[axis];
  return indices;
}

template <int D> struct Level {
  sgrid::Grid<D> grid;
  sgrid::Centring centring;
  Shape shape;

  sgrid::Range<D> unknowns() const { return {grid.state(), shape.unknowns()}; }
  Level coarsened(const Coarsening& coarsening) const {
    return {grid.coarsened(leading<D>(coarsening.ratio)), centring, shape.coarsened(coarsening)};
  }

  /// Has `field` wrap around with the level, and hold zeros beyond its other sides.
  template <class T> void enclose(sgrid::Field<T, D>& field) const {
    field.set_boundary(sgrid::Side::all, sgrid::dirichlet(T{}));
    for (int axis = 0; axis < D; ++axis)
      if (shape.axis(axis).is_periodic) field.set_boundary(both_sides_of(axis), sgrid::periodic());
  }
};

/// From a coarse unknown to the first of its fine ones.
template <int D> sgrid::MapOptions<D> to_fine(const Coarsening& coarsening) {
  return {.times = leading<D>(coarsening.ratio), .plus = leading<D>(coarsening.offset)};
}
template <int D> sgrid::MapOptions<D> to_coarse(const Coarsening& coarsening) {
  return {.over = leading<D>(coarsening.ratio), .plus = leading<D>(Address{} - coarsening.offset)};
}

/// For kernels: which fine unknowns a coarse one joins.
template <int D> struct Parts {
  Parts(const Shape& fine, const Coarsening& coarsening)
      : coarsening(coarsening), end(fine.unknowns().hi) {}

  Address first(Address coarse) const { return coarse * coarsening.ratio + coarsening.offset; }
  /// For each axis, 1 if there is a part that far after the first, and else 0.
  Vec<D> have(Address coarse, Index distance) const {
    return Vec<D>::from([&](int k) {
      const bool is_joined = distance < coarsening.ratio[k];
      const bool exists = first(coarse)[k] + distance < end[k];
      return is_joined && exists ? 1.0 : 0.0;
    });
  }

  Coarsening coarsening;
  Address end;
};

/// The outermost values of a field towards one side.
template <int D> struct Face {
  Face(const sgrid::Range<D>& range, int side, bool is_staggered)
      : axis(side / 2), outward(side % 2 == 0 ? -1 : 1), is_staggered(is_staggered),
        range(outward < 0 ? range.slice(axis, 0, 1)
                          : range.slice(axis, range.end(axis) - 1, range.end(axis))) {}

  /// A kernel argument: `field`, that many steps further out.
  template <class T> auto shifted(const sgrid::Field<T, D>& field, Index steps) const {
    sgrid::MapOptions<D> map;
    map.plus[axis] = outward * steps;
    return field.mapped(map);
  }
  auto ghosts(const Scalar<D>& u) const { return shifted(u, 1); }
  auto images(const Scalar<D>& u) const { return shifted(u, is_staggered ? -1 : 0); }
  /// Of a field on cells: that layer of them, counted from the side.
  template <class T> auto layer(const sgrid::Field<T, D>& field, Index number) const {
    return shifted(field, -number - (is_staggered && outward > 0));
  }

  int axis;
  Index outward;
  bool is_staggered;
  sgrid::Range<D> range;
};

} // namespace hpcweave::solvers::detail
