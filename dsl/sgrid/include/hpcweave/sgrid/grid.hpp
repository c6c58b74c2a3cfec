/// A grid of cells, and the ranges of it that kernels run on.
#pragma once

#include <hpcweave/random.hpp>
#include <hpcweave/sgrid/detail/arguments.hpp>

#include <memory>

namespace hpcweave::sgrid {
namespace detail {

template <int D> constexpr std::array<Index, D> on_all_axes(Index value) {
  std::array<Index, D> values;
  values.fill(value);
  return values;
}

/// With `rest` on the axes that the grid lacks.
template <int D> Address address_of(const std::array<Index, D>& values, Index rest) {
  Address address{rest, rest, rest};
  for (int axis = 0; axis < D; ++axis) address[axis] = values[axis];
  return address;
}

} // namespace detail

/// A box of indices on a grid.
template <int D> class Range {
public:
  Range(std::shared_ptr<detail::GridState> grid, const Box& box)
      : grid_(std::move(grid)), box_(box) {}

  Index begin(int axis) const { return box_.lo[checked(axis)]; }
  Index end(int axis) const { return box_.hi[checked(axis)]; }
  Index size() const { return box_.volume(); }

  /// With the indices from `begin` up to, but not including, `end` on `axis`.
  Range slice(int axis, Index begin, Index end) const {
    Range part = *this;
    part.box_.lo[checked(axis)] = begin;
    part.box_.hi[axis] = end;
    return part;
  }
  /// Without `width` layers at both ends of `axis`.
  Range trimmed(int axis, Index width = 1) const {
    return slice(axis, begin(axis) + width, end(axis) - width);
  }
  /// Without `width` layers on every side.
  Range interior(Index width = 1) const {
    Range part = *this;
    for (int axis = 0; axis < D; ++axis) part = part.trimmed(axis, width);
    return part;
  }

  // For hpcweave's own use.

  const Box& box() const { return box_; }
  detail::GridState& state() const { return *grid_; }

private:
  static int checked(int axis) {
    if (axis < 0 || axis >= D) throw Error("a grid of ", D, " dimensions has no axis ", axis);
    return axis;
  }

  std::shared_ptr<detail::GridState> grid_;
  Box box_;
};

template <int D> struct GridOptions {
  std::array<double, D> size{};   ///< the lengths of its sides; by default, cells have length 1
  std::array<double, D> origin{}; ///< its lowest corner
  std::array<Index, D> block{};   ///< cells per block, which affect speed alone
};

/// A handle: copies name the same grid, which lives as long as any of them, or any of its fields.
template <int D> class Grid {
  static_assert(D >= 1 && D <= 3, "a grid has 1, 2 or 3 dimensions");
  using Site = std::source_location;

public:
  /// `Grid<2> grid({nx, ny}, {.size = {2.0, 1.0}})`. Throws for an extent under 1.
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): only this form counts the numbers in braces.
  template <std::size_t N>
  explicit Grid(const Index (&cells)[N], const GridOptions<D>& options = {},
                Site site = Site::current()) {
    static_assert(N == D, "a grid takes one extent for each of its axes");
    detail::GridShape shape;
    shape.dimensions = D;
    for (int axis = 0; axis < D; ++axis) {
      shape.cells[axis] = cells[axis];
      shape.origin[axis] = options.origin[axis];
      shape.size[axis] = options.size[axis];
      shape.block[axis] = options.block[axis];
    }
    detail::receive(site, shape);
    state_ = std::make_shared<detail::GridState>(shape);
  }

  /// A grid from the same origin, of which each cell covers `ratio` of this one's along each axis.
  /// The last may reach beyond this grid. Cells that lie over each other stay on the same rank.
  Grid coarsened(const std::array<Index, D>& ratio, Site site = Site::current()) const {
    return Grid(*this, {.times = detail::address_of<D>(ratio, 1)}, site);
  }
  Grid coarsened(std::integral auto ratio, Site site = Site::current()) const {
    return coarsened(detail::on_all_axes<D>(ratio), site);
  }
  /// Likewise, with `ratio` cells in each of this one's.
  Grid refined(const std::array<Index, D>& ratio, Site site = Site::current()) const {
    return Grid(*this, {.over = detail::address_of<D>(ratio, 1)}, site);
  }
  Grid refined(std::integral auto ratio, Site site = Site::current()) const {
    return refined(detail::on_all_axes<D>(ratio), site);
  }

  Range<D> cells() const { return {state_, state_->box(Centring::cell)}; }
  Index extent(int axis) const { return cells().end(axis); }
  double spacing(int axis) const { return extent(axis) > 0 ? state_->spacing(axis) : 0; }

  /// The time that boundary functions are given.
  double time() const { return state_->time; }
  void set_time(double time, Site site = Site::current()) {
    dsl::refuse_in_kernel();
    detail::receive(site, time);
    state_->time = time;
  }

  /// A kernel argument: the Cell being computed, for values of that `centring`.
  auto cell(Centring centring = Centring::cell) const {
    return detail::Computed(state_->placement(centring));
  }
  /// A kernel argument: a Random whose numbers depend on `seed`, `step` and the cell's indices.
  auto random(std::uint64_t seed, Index step = 0) const {
    return detail::Computed([seed, step, indices = state_->box(Centring::node)](Address at) {
      return Random(seed, indices.offset_of(at), step);
    });
  }

  const std::shared_ptr<detail::GridState>& state() const { return state_; }

private:
  template <class, int> friend class Field;

  explicit Grid(std::shared_ptr<detail::GridState> state) : state_(std::move(state)) {}
  Grid(const Grid& other, const dsl::IndexMap& to_other, Site site) {
    detail::receive(site, to_other);
    state_ = std::make_shared<detail::GridState>(*other.state_, to_other);
  }

  std::shared_ptr<detail::GridState> state_;
};

} // namespace hpcweave::sgrid
