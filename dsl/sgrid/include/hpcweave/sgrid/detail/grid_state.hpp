/// What the fields of one grid share: its blocks, its geometry and what is known of its kernels.
#pragma once

#include <hpcweave/detail/hand_over.hpp>
#include <hpcweave/env.hpp>
#include <hpcweave/sgrid/cell.hpp>
#include <hpcweave/sgrid/detail/reach.hpp>

#include <optional>
#include <unordered_map>

namespace hpcweave::sgrid::detail {

using hpcweave::detail::digest_of, hpcweave::detail::receive;

struct GridShape {
  int dimensions = 1;
  Address cells = ones;
  std::array<double, 3> origin{}, size{}; ///< a size of 0 stands for the number of cells
  Address block;                          ///< 0 on the axes where the DSL chooses
};

/// Blocks span one index more than there are cells, for staggered fields. Throws for a bad shape.
Cuts block_cuts(const GridShape& shape);

/// What the optimiser has proved of a kernel, for every input.
struct Survey {
  std::vector<Reach> possible; ///< per operand: all that it may read
  bool is_uniform = false;     ///< all cells of one call read at the same offsets
  bool may_throw = true;       ///< by itself, and not for what it reads
};

/// MMAT for one kernel: how far it reads from each of its fields.
struct Footprint {
  std::optional<Survey> survey;
  std::vector<Reach> reach;
  bool proved = false;     ///< `reach` holds all that is possible
  std::uint64_t epoch = 0; ///< of the Env when it was learned

  /// Whether the kernel needs no dry run.
  bool is_known(const Env& env) const { return proved || epoch == env.epoch(); }
  bool reads_far() const {
    return std::ranges::any_of(reach, [](Reach each) { return (each & far_reach) != 0; });
  }
};

struct GridState {
  explicit GridState(const GridShape& shape) : shape(shape), env(block_cuts(shape)) {
    env.insert_joints();
  }

  double spacing(int axis) const;
  bool is_staggered(Centring centring, int axis) const {
    return axis < shape.dimensions && (int(centring) >> axis & 1) != 0;
  }
  Box box(Centring centring) const;
  Placement placement(Centring centring) const;

  const GridShape shape;
  Env env;
  double time = 0;
  bool in_kernel = false;
  std::unordered_map<const void*, Footprint> footprints;
};

inline void refuse_in_kernel(const GridState& grid) {
  if (grid.in_kernel)
    throw Error(
        "a kernel uses a field or grid directly; give the field to for_each as an argument");
}

/// Comes before anything but a kernel reads or changes a grid or its fields, so an aspect that
/// defers kernels runs them here.
HPCWEAVE_JOIN_POINT inline void observe(GridState& grid) { refuse_in_kernel(grid); }

} // namespace hpcweave::sgrid::detail
