/// The rows of a matrix whose coefficients vary, kept in a field, and those of the next level.
#pragma once

#include <hpcweave/solvers/detail/level.hpp>

namespace hpcweave::solvers::detail {

/// The links above an unknown are those below its neighbours.
template <int D> struct Links {
  Vec<D> below;
  double mass;
};

template <int D> class StoredRows {
public:
  /// All zeros. It is on the nodes, which have room for the links above the last unknowns.
  explicit StoredRows(const Level<D>& level) : links_(level.grid, "links", sgrid::Centring::node) {
    level.enclose(links_);
  }

  sgrid::Field<Links<D>, D>& links() { return links_; }
  /// The unknowns of `level`, and one more index on each axis that has a link there.
  sgrid::Range<D> range(const Level<D>& level) const {
    Box box = level.shape.unknowns();
    box.hi = lower(box.hi + ones, links_.all().box().hi);
    return {level.grid.state(), box};
  }

  const sgrid::Field<Links<D>, D>& argument() const { return links_; }
  static Row<D> row(const Stencil<Links<D>, D>& links) {
    const Links<D> own = links;
    // Were the Vec copied whole, g++ would not vectorise.
    return {Vec<D>::from([&](int axis) { return own.below[axis]; }),
            Vec<D>::from([&](int axis) { return links.along(axis, 1).below[axis]; }), own.mass};
  }

  /// Masses add up. So do the links through a coarse face, which then weaken with their length.
  StoredRows coarsened(const Level<D>& fine, const Level<D>& coarse,
                       const Coarsening& coarsening) const {
    StoredRows rows(coarse);
    const auto join = [&](const sgrid::Range<D>& range, const Coarsening& map) {
      for_each(range, addresses(), links_.mapped(to_fine<D>(map)), write(rows.links_),
               Joiner{Geometry<D>(fine.shape), Geometry<D>(coarse.shape), {fine.shape, map}});
    };
    join(coarse.unknowns(), coarsening);
    for (int axis = 0; axis < D; ++axis) {
      const Index end = coarse.shape.axis(axis).end;
      if (rows.range(coarse).end(axis) == end) continue;
      // The last link is over the last fine one, also where the unknown before it is single.
      Coarsening map = coarsening;
      map.offset[axis] = fine.shape.axis(axis).end - end * map.ratio[axis];
      join(coarse.unknowns().slice(axis, end, end + 1), map);
    }
    return rows;
  }

private:
  struct Joiner {
    Geometry<D> fine, coarse;
    Parts<D> parts;

    void operator()(Address at, const Stencil<Links<D>, D>& links, Links<D>& whole) const {
      const Vec<D> near = parts.have(at, 0), far = parts.have(at, 1);
      whole.mass =
          sum_over_corners<1>([&](auto... part) { return links(part...).mass; }, near, far);
      whole.below = Vec<D>::from([&](int axis) {
        const double sum =
            sum_over_corners<1>([&](auto... part) { return links(part...).below[axis]; },
                                with(near, axis, 1), with(far, axis, 0));
        const double before = fine.axes[axis].link_to(parts.first(at)[axis]);
        return sum * (coarse.axes[axis].link_to(at[axis]) / (before == 0 ? 1 : before));
      });
    }
  };

  sgrid::Field<Links<D>, D> links_;
};

} // namespace hpcweave::solvers::detail
