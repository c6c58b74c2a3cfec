/// The geometry of one level of multigrid, and how the next one follows from it.
///
/// Each unknown, at a cell's centre or at a node, stands for a small box, and is *linked* to its
/// neighbours through that box's faces. A coarser level joins the boxes in pairs along some axes,
/// from the first on, so the last may stay single. Lengths are in cells of the finest grid.
#pragma once

#include <hpcweave/solvers/detail/sides.hpp>

#include <bit>

namespace hpcweave::solvers::detail {

/// A function of an index that has one value but for two places. It chooses with masks, as g++
/// would thread branches on the same index into a loop that it cannot vectorise.
class NearlyConstant {
public:
  struct Exception {
    Index at;
    double value;
  };

  NearlyConstant() = default;
  /// Where both are at the same place, the first holds.
  NearlyConstant(double usual, Exception first, Exception second)
      : usual_(bits(usual)), first_key_(key(first.at)), second_key_(key(second.at)),
        first_flips_(usual_ ^ bits(first.value)),
        second_flips_(first.at == second.at ? 0 : usual_ ^ bits(second.value)) {}

  double operator()(Index i) const {
    const Index first_flips = first_flips_, second_flips = second_flips_;
    return std::bit_cast<double>(usual_ ^ (key(i) == first_key_ ? first_flips : 0) ^
                                 (key(i) == second_key_ ? second_flips : 0));
  }
  double usual() const { return std::bit_cast<double>(usual_); }

private:
  static Index bits(double value) { return std::bit_cast<Index>(value); }
  /// A different number for each index. Plain x86-64 compares doubles in vectors, but no Index.
  static double key(Index i) { return std::bit_cast<double>(bits(1.5) + i); }

  Index usual_ = 0;
  double first_key_ = 0, second_key_ = 0;
  Index first_flips_ = 0, second_flips_ = 0;
};

/// For kernels: the widths of the unknowns along one axis, and the strengths of their links.
struct Weights {
  Index last = 0; ///< unknown
  NearlyConstant width, below, above;

  /// The link between `i - 1` and `i`, where `i` may be one past the last unknown.
  double link_to(Index i) const { return i > last ? above(last) : below(i); }
};

struct Axis {
  struct End {
    bool is_insulated = false;
    /// From the outer face of the box there to where a correction is zero.
    double gap = 0;
    /// Whether the unknown there is a node on a `wall`, which fixes it, so that it is left out.
    bool has_fixed_nodes = false;
  };

  Index begin = 0, end = 1; ///< the unknowns
  bool is_staggered = false, is_periodic = false;
  std::array<End, 2> ends;
  double inverse_square = 1; ///< of the finest spacing
  double width = 1, last_width = 1;

  Index count() const { return end - begin; }
};

/// The coarse unknown `i` joins the fine ones from `ratio * i + offset` on.
struct Coarsening {
  Address ratio = ones, offset;
};

class Shape {
public:
  /// The finest level, for the values of `field` in `box` that its `sides` do not fix. Throws for a
  /// side that multigrid cannot serve.
  Shape(const sgrid::detail::FieldState& field, const Sides& sides, const Box& box,
        std::source_location site);

  const Axis& axis(int number) const { return axes_[number]; }
  Box unknowns() const;
  /// For a diffusivity along that axis. At the finest level, a link beyond a side that is not
  /// insulated is an ordinary one, to the value that the field's condition puts there. At the
  /// others it leads to a zero.
  Weights weights(int axis, double diffusivity = 1) const;
  /// Whether no side fixes the level of the solution.
  bool is_closed() const;

  /// Joins along the axes with the strongest links, as only along those do errors become smooth.
  /// `diffusivity` need only be in proportion.
  Coarsening coarsening(const std::array<double, 3>& diffusivity) const;
  Shape coarsened(const Coarsening& coarsening) const;

private:
  int dimensions_;
  std::array<Axis, 3> axes_;
  bool is_finest_ = true;
};

} // namespace hpcweave::solvers::detail
