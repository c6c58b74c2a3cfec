/// Matrix-free Krylov methods for A x = b, on fields of doubles in any DSL.
///
///   Convergence result = gmres(a, x, b, {.tolerance = 1e-8}, jacobi(diagonal));
///
/// The unknowns are the values of x on the operator's rows, where x is also the first guess. Its
/// other values and its boundary conditions are data. The preconditioner is `jacobi(diagonal)`, a
/// Multigrid, or a linear function `(const Field& r, Field& z)` that sets z to about A^-1 r.
///
/// Each is collective, and throws a SolveError rather than miss its tolerance.
#pragma once

#include <hpcweave/solvers/detail/methods.hpp>
#include <hpcweave/solvers/operator.hpp>

namespace hpcweave::solvers {
namespace detail {

struct NoPreconditioner {};

template <class Vector> struct Jacobi {
  const Vector& diagonal;

  void check_suits(const Space<Vector>& space) const { space.check(diagonal); }
  void precondition(const Space<Vector>& space, const Vector& r, Vector& z) const {
    for_each(space.rows(), r, diagonal, write(z),
             [](double r, double diagonal, double& z) { z = r / diagonal; });
  }
};

/// Calls functions of the user's. They start from zeros, as `add` through a map needs, and what
/// they write outside the rows is dropped.
template <class Vector> class Buffered {
public:
  explicit Buffered(const Vectors<Vector>& vectors) : vectors_(vectors) {}

  void operator()(auto& function, const Vector& in, Vector& out) {
    if (!buffer_) buffer_.emplace(vectors_.space().make_vector("work"));
    vectors_.scale(*buffer_, 0);
    function(in, *buffer_);
    vectors_.copy(out, *buffer_);
  }

private:
  const Vectors<Vector>& vectors_;
  std::optional<Vector> buffer_;
};

template <class Vector> struct Method {
  const char* name;
  Pass<Vector> pass;
  const char* advice;
};

template <class Vector, class A, class Preconditioner>
Convergence solve_with(const Method<Vector>& method, const A& a, Vector& x, const Vector& b,
                       const SolveOptions& options, Preconditioner& preconditioner,
                       std::source_location site) {
  if (&x == &b) throw error_at(site, "field '", x.name(), "' is both unknown and right-hand side");
  Vectors<Vector> vectors(Space<Vector>(a.rows(), x, site));
  const Space<Vector>& space = vectors.space();
  space.check(b);
  // Without a preconditioner, the residual may not fall until news has crossed the domain. A high
  // floor is more likely to come from a singular operator than from rounding.
  Monitor monitor = monitor_for({.method = method.name,
                                 .field = x.name(),
                                 .site = site,
                                 .patience = 1000 + 10 * space.diameter(),
                                 .highest_floor = 1e-6,
                                 .advice = method.advice},
                                options);

  System<Vector> system{vectors, x, {}, {}, {}};
  Buffered<Vector> buffered_operator(vectors), buffered_preconditioner(vectors);
  system.multiply = [&](const Vector& v, Vector& y, const Vector& w) {
    if constexpr (A::is_kernel) {
      return a.multiply(v, y, w);
    } else {
      buffered_operator(a, v, y);
      return vectors.dot(w, y);
    }
  };
  system.find_residual = [&](Vector& r) {
    system.multiply(x, r, x);
    vectors.combine(-1, r, 1, b);
  };
  if constexpr (requires { preconditioner.check_suits(space); }) {
    preconditioner.check_suits(space);
    system.precondition = [&](Vector& r, Vector& z) { preconditioner.precondition(space, r, z); };
  } else if constexpr (!std::is_same_v<Preconditioner, NoPreconditioner>) {
    static_assert(std::is_invocable_v<Preconditioner&, const Vector&, Vector&>,
                  "a preconditioner is jacobi(diagonal), a Multigrid that is not const, or a "
                  "function of (const Field& r, Field& z)");
    system.precondition = [&](Vector& r, Vector& z) {
      buffered_preconditioner(preconditioner, r, z);
    };
  }
  return solve(system, monitor, method.pass);
}

} // namespace detail

/// The preconditioner that divides by `diagonal`, to which it refers.
template <class Vector> detail::Jacobi<Vector> jacobi(const Vector& diagonal) { return {diagonal}; }

/// For a symmetric, definite operator and preconditioner. It takes three fields.
template <class A, class Vector, class Preconditioner = detail::NoPreconditioner>
Convergence conjugate_gradients(const A& a, Vector& x, const Vector& b,
                                const SolveOptions& options = {},
                                Preconditioner&& preconditioner = {},
                                std::source_location site = std::source_location::current()) {
  return detail::solve_with<Vector>(
      {"conjugate gradients", detail::conjugate_gradient_pass<Vector>,
       "see that a solution exists, and use gmres unless the operator is symmetric and definite"},
      a, x, b, options, preconditioner, site);
}

/// For any operator, which an iteration applies twice. It takes five fields, or six with a
/// preconditioner.
template <class A, class Vector, class Preconditioner = detail::NoPreconditioner>
Convergence bicgstab(const A& a, Vector& x, const Vector& b, const SolveOptions& options = {},
                     Preconditioner&& preconditioner = {},
                     std::source_location site = std::source_location::current()) {
  return detail::solve_with<Vector>(
      {"BiCGStab", detail::bicgstab_pass<Vector>,
       "see that a solution exists, and try gmres or a better preconditioner"},
      a, x, b, options, preconditioner, site);
}

/// For any operator. Its residual never grows, and it takes up to `options.restart` + 2 fields.
template <class A, class Vector, class Preconditioner = detail::NoPreconditioner>
Convergence gmres(const A& a, Vector& x, const Vector& b, const SolveOptions& options = {},
                  Preconditioner&& preconditioner = {},
                  std::source_location site = std::source_location::current()) {
  return detail::solve_with<Vector>(
      {"GMRES", detail::gmres_pass<Vector>,
       "see that a solution exists, and try a larger restart or a better preconditioner"},
      a, x, b, options, preconditioner, site);
}

namespace vocabulary {
using solvers::bicgstab;
using solvers::conjugate_gradients;
using solvers::gmres;
using solvers::jacobi;
} // namespace vocabulary

} // namespace hpcweave::solvers
