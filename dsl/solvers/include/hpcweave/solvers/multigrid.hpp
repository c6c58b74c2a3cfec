/// Geometric multigrid for a u - div(b grad u) = f, to second order, on a grid of any size.
///
///   Field u(grid, "u", wall(0.0)), f(grid, "f");
///   Convergence result = Multigrid(u).solve(u, f);
///
/// The unknown field brings its own centring and boundary conditions. All calls are collective.
#pragma once

#include <hpcweave/solvers/detail/cycle.hpp>
#include <hpcweave/solvers/detail/methods.hpp>
#include <hpcweave/solvers/detail/uniform_medium.hpp>
#include <hpcweave/solvers/detail/varying_medium.hpp>

namespace hpcweave::solvers {

/// What to do about a singular problem whose sources, with what enters through the sides, do not
/// sum to zero within the tolerance. It has no solution.
enum class Imbalance {
  refuse, ///< throw a SolveError
  remove, ///< solve for f less the constant that balances it
};

template <int D> class Multigrid {
  using Field = sgrid::Field<double, D>;
  using Space = detail::Space<Field>;
  using Site = std::source_location;

public:
  /// For fields with the centring of `u` and its kinds of condition; by default, for Poisson's
  /// equation. `a` is a number, or a field like `u`. `b` is a positive number, a `Vec<D>` with one
  /// for each axis, or a field of either on the cells. Their values are copied.
  template <class A = double, class B = double>
  explicit Multigrid(const Field& u, const A& a = 0, const B& b = 1, Site site = Site::current())
      : Multigrid(u.all(), u, a, b, site) {}
  /// Only the values in `range` are unknown. Those around it are given.
  template <class A = double, class B = double>
  Multigrid(const sgrid::Range<D>& range, const Field& u, const A& a = 0, const B& b = 1,
            Site site = Site::current())
      : range_(range), level_(finest_level(range, u, site)),
        vectors_(Space(level_.unknowns(), u, site)), medium_(make_medium(a, b, site)),
        cycle_(medium_.definite_matrix, medium_.diffusivity, is_singular()) {}

  /// The range, without the nodes that a `wall` fixes.
  sgrid::Range<D> unknowns() const { return level_.unknowns(); }
  /// Whether a constant could be added to any solution. A solve gives the one whose mean is zero.
  bool is_singular() const { return level_.shape.is_closed() && !medium_.has_mass; }

  /// Starts from `u` as it is, and takes a V-cycle in each iteration of conjugate gradients. Throws
  /// a SolveError rather than miss the tolerance.
  Convergence solve(Field& u, const Field& f, const SolveOptions& options = {},
                    Imbalance imbalance = Imbalance::refuse, Site site = Site::current()) {
    if (&u == &f)
      throw error_at(site, "field '", u.name(), "' is both unknown and right-hand side");
    vectors_.space().check(u, site);
    vectors_.space().check(f, site);
    if (detail::sides_of(u.state(), site) != vectors_.space().sides())
      throw error_at(site, "field '", u.name(), "' has other kinds of boundary condition than ",
                     "this Multigrid was made for; make another");
    detail::Monitor monitor = detail::monitor_for(
        {.method = "multigrid",
         .field = u.name(),
         .site = site,
         .patience = 500,
         .highest_floor = 1e-3,
         .advice = "a negative a may be near a resonance, or b may jump at too many places"},
        options);

    const auto find_residual = [&](Field& r) {
      fix_nodes_on_walls(u);
      if (is_singular()) remove_mean(u, r);
      find_sources(u, f, r);
      if (is_singular()) balance(r, imbalance, monitor);
      medium_.matrix->add_product(r, -1, u);
    };
    // Conjugate gradients want only p . A p.
    const auto multiply = [&](const Field& p, Field& q, const Field& /*p*/) {
      return medium_.matrix->multiply(p, q);
    };
    // Rounding leaves a sum in a singular problem's residual, which no step can remove and the
    // cycle magnifies. Each iteration takes out what the one before has found.
    double drift = 0;
    const auto precondition = [&](Field& r, Field& z) {
      if (is_singular()) drift = add_uniformly(r, -drift / volume());
      cycle_(r, z);
    };
    return detail::solve<Field>({vectors_, u, find_residual, multiply, precondition}, monitor,
                                detail::conjugate_gradient_pass<Field>);
  }

  // For the Krylov methods, to which a Multigrid is a preconditioner.

  void check_suits(const Space& space) const {
    const Space& own = vectors_.space();
    if (!own.has_rows_of(space) || own.sides() != space.sides())
      throw error_at(space.site(), "a Multigrid preconditions only an operator on its unknowns(), ",
                     "for a field with the same centring and kinds of boundary condition");
  }
  void precondition(const Space& /*space*/, Field& r, Field& z) { cycle_(r, z); }

private:
  static detail::Level<D> finest_level(const sgrid::Range<D>& range, const Field& u, Site site) {
    const Space space(range, u, site);
    return {u.grid(), u.centring(), detail::Shape(u.state(), space.sides(), range.box(), site)};
  }

  template <class A, class B> detail::Medium<D> make_medium(const A& a, const B& b, Site site) {
    constexpr bool b_has_axes =
        std::is_same_v<B, Vec<D>> || std::is_same_v<B, sgrid::Field<Vec<D>, D>>;
    constexpr bool b_is_uniform = std::is_arithmetic_v<B> || std::is_same_v<B, Vec<D>>;
    static_assert(std::is_arithmetic_v<A> || std::is_same_v<A, Field>,
                  "multigrid's a is a number, or a field of doubles");
    static_assert(b_has_axes || b_is_uniform || std::is_same_v<B, Field>,
                  "multigrid's b is a number, a Vec<D>, or a field of doubles or of Vec<D>");
    if constexpr (std::is_arithmetic_v<A> && b_is_uniform) {
      const Vec<D> on_axes = Vec<D>::from([&](int axis) { return detail::along(axis, b); });
      return detail::uniform_medium(level_, double(a), on_axes, site);
    } else {
      using Diffusivity = detail::Diffusivity<D, std::conditional_t<b_has_axes, Vec<D>, double>>;
      return detail::varying_medium(level_, a,
                                    Diffusivity(level_, vectors_.space().sides(), b, site), site);
    }
  }

  /// A wall's value lies halfway between a ghost and its image.
  void fix_nodes_on_walls(Field& u) const {
    for (int side = 0; side < 2 * D; ++side) {
      if (!level_.shape.axis(side / 2).ends[side % 2].has_fixed_nodes) continue;
      const detail::Face<D> face(range_, side, true);
      for_each(face.range, face.ghosts(u), face.images(u), write(u),
               [](double ghost, double image, double& u) { u = (ghost + image) / 2; });
    }
  }

  /// Sets r to the integral of f over each box, and what a `neumann(gradient)` adds to that.
  void find_sources(const Field& u, const Field& f, Field& r) const {
    integrate(f, r);
    for (int side = 0; side < 2 * D; ++side) {
      const detail::Axis& axis = level_.shape.axis(side / 2);
      if (axis.ends[side % 2].is_insulated && u.state().rule(side).function)
        medium_.add_inflow({unknowns(), side, axis.is_staggered}, u, r);
    }
  }

  void balance(Field& sources, Imbalance imbalance, detail::Monitor& monitor) const {
    const double total = add_uniformly(sources, 0), mean = total / volume();
    if (imbalance == Imbalance::refuse)
      monitor.require_balance(std::abs(total) / std::sqrt(double(unknowns().size())),
                              std::sqrt(vectors_.dot(sources, sources)), mean);
    // The second time removes what rounding has left of a large mean.
    add_uniformly(sources, -add_uniformly(sources, -mean) / volume());
  }

  void remove_mean(Field& u, Field& scratch) const {
    const double mean = integrate(u, scratch) / volume();
    for_each(unknowns(), write(u), [mean](double& u) { u -= mean; });
  }

  // These return the sum of the integrals.

  double integrate(const Field& values, Field& integrals) const {
    Sum<double> total;
    for_each(unknowns(), detail::Geometry<D>(level_.shape).volumes(), values, write(integrals),
             total, [](double volume, double value, double& integral, auto total) {
               integral = volume * value;
               total += integral;
             });
    return total.value();
  }
  double add_uniformly(Field& integrals, double value) const {
    Sum<double> total;
    for_each(unknowns(), detail::Geometry<D>(level_.shape).volumes(), write(integrals), total,
             [value](double volume, double& integral, auto total) {
               integral += volume * value;
               total += integral;
             });
    return total.value();
  }
  /// Of a singular problem, which fills its grid.
  double volume() const { return double(level_.grid.cells().size()); }

  sgrid::Range<D> range_;
  detail::Level<D> level_;
  detail::Vectors<Field> vectors_;
  detail::Medium<D> medium_;
  detail::Cycle<D> cycle_;
};

template <int D, class... Rest>
Multigrid(const sgrid::Field<double, D>&, const Rest&...) -> Multigrid<D>;
template <int D, class... Rest> Multigrid(const sgrid::Range<D>&, const Rest&...) -> Multigrid<D>;

} // namespace hpcweave::solvers
