/// The Space of a field on a grid; see vectors.hpp.
#pragma once

#include <hpcweave/sgrid/for_each.hpp>
#include <hpcweave/solvers/detail/sides.hpp>
#include <hpcweave/solvers/detail/vectors.hpp>

namespace hpcweave::solvers::detail {

inline sgrid::Side side_of(int side) { return sgrid::Side(1 << side); }
inline sgrid::Side both_sides_of(int axis) { return sgrid::Side(3 << 2 * axis); }

template <int D> class Space<sgrid::Field<double, D>> {
  using Vector = sgrid::Field<double, D>;
  using Kind = dsl::SideRule::Kind;

public:
  Space(const sgrid::detail::Where& rows, const Vector& x, std::source_location site)
      : grid_(x.grid()), rows_(grid_.state(), rows.box), centring_(x.centring()),
        sides_(sides_of(x.state(), site)), site_(site) {
    if (&rows.grid != grid_.state().get() || !x.all().box().contains(rows.box))
      throw error_at(site, "field '", x.name(), "' lacks some of the values to be solved for; ",
                     "take the range from its grid, or from its all()");
  }

  const sgrid::Range<D>& rows() const { return rows_; }
  const sgrid::Range<D>& cover() const { return rows_; }
  Index diameter() const { return dot(rows_.box().shape(), ones); }
  const Sides& sides() const { return sides_; }
  std::source_location site() const { return site_; }
  bool has_rows_of(const Space& other) const {
    return grid_.state() == other.grid_.state() && centring_ == other.centring_ &&
           rows_.box() == other.rows_.box();
  }

  /// It has room for a ghost ring only once a kernel reads around it.
  Vector make_vector(const std::string& name) const {
    Vector vector(grid_, name, centring_);
    for (int side = 0; side < 2 * D; ++side) {
      const double slope = sides_[side].slope;
      if (sides_[side].kind == Kind::periodic)
        vector.set_boundary(both_sides_of(side / 2), sgrid::periodic());
      else if (sides_[side].kind == Kind::values)
        vector.set_boundary(side_of(side), sgrid::dirichlet(0.0));
      else if (slope == 1 || slope == -1)
        vector.set_boundary(side_of(side), sgrid::mirrored(int(slope)));
      else if (sides_[side].kind == Kind::mirror)
        vector.set_boundary(side_of(side),
                            sgrid::mirrored([slope](double image) { return slope * image; }));
    }
    return vector;
  }

  void check(const Vector& field) const { check(field, site_); }
  void check(const Vector& field, std::source_location site) const {
    if (field.grid().state() != grid_.state() || field.centring() != centring_)
      throw error_at(site, "field '", field.name(),
                     "' must have the grid and the centring of the unknown field");
  }

private:
  sgrid::Grid<D> grid_;
  sgrid::Range<D> rows_;
  sgrid::Centring centring_;
  Sides sides_;
  std::source_location site_;
};

} // namespace hpcweave::solvers::detail
