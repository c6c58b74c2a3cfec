/// What the fields of one grid share: its Lattice, and its geometry.
#pragma once

#include <hpcweave/detail/hand_over.hpp>
#include <hpcweave/dsl/lattice.hpp>
#include <hpcweave/sgrid/cell.hpp>

namespace hpcweave::sgrid::detail {

using dsl::IndexMap;
using hpcweave::detail::digest_of, hpcweave::detail::receive;

struct GridShape {
  int dimensions = 1;
  Address cells = ones;
  std::array<double, 3> origin{}, size{}; ///< a size of 0 stands for the number of cells
  Address block;                          ///< 0 on the axes where the DSL chooses
};

/// Blocks span one index more than there are cells, for staggered fields. Throws for a bad shape.
Cuts block_cuts(const GridShape& shape);
/// They start afresh where default blocks do, whatever blocks the grid has.
dsl::Segments segments_of(const GridShape& shape);

struct GridState : dsl::Lattice {
  explicit GridState(const GridShape& shape)
      : Lattice(shape.dimensions, shape.cells, block_cuts(shape)), shape(shape) {
    set_segments(segments_of(shape));
  }
  /// A grid over the same region as `other`, whose cell `i` starts in the cell `to_other(i)` there.
  GridState(GridState& other, const IndexMap& to_other)
      : GridState(other.scaled(to_other), other, to_other) {}

  double spacing(int axis) const;
  bool is_staggered(Centring centring, int axis) const {
    return axis < dimensions && (int(centring) >> axis & 1) != 0;
  }
  Box box(Centring centring) const;
  Placement placement(Centring centring) const;

  const GridShape shape;
  bool blocks_cut_segments = false;

private:
  GridState(const GridShape& shape, GridState& other, const IndexMap& to_other)
      : Lattice(shape.dimensions, shape.cells, other.cuts_under(to_other), other.env, to_other),
        shape(shape) {
    set_segments(other.segments_under(to_other, shape));
  }

  GridShape scaled(const IndexMap& to_this) const;
  /// Blocks that lie over this grid's in the same order, merged or split to a good size.
  Cuts cuts_under(const IndexMap& to_this) const;
  dsl::Segments segments_under(const IndexMap& to_this, const GridShape& other) const;
  void set_segments(dsl::Segments given);
};

} // namespace hpcweave::sgrid::detail
