/// The Krylov methods, and the loop that restarts them until the true residual is small.
///
/// Each method is one pass. It starts with the residual in work vector 0, and adds to x.
#pragma once

#include <hpcweave/detail/hand_over.hpp>
#include <hpcweave/solvers/detail/hessenberg.hpp>
#include <hpcweave/solvers/detail/monitor.hpp>
#include <hpcweave/solvers/detail/vectors.hpp>

#include <cmath>
#include <functional>

namespace hpcweave::solvers::detail {

/// A x = b. It hides the types of A and of the preconditioner, so each method is compiled once.
template <class Vector> struct System {
  Vectors<Vector>& vectors;
  Vector& x;
  /// Sets r = b - A x, with the boundary values of x.
  std::function<void(Vector& r)> find_residual;
  /// Sets y = A v, and returns w . y.
  std::function<double(const Vector& v, Vector& y, const Vector& w)> multiply;
  /// Sets z to about A^-1 r. It may round r anew, and is empty if there is no preconditioner.
  std::function<void(Vector& r, Vector& z)> precondition;

  /// `r` itself, or what the preconditioner makes of it in the work vector `spare`.
  const Vector& preconditioned(Vector& r, std::size_t spare) const {
    if (!precondition) return r;
    precondition(r, vectors[spare]);
    return vectors[spare];
  }
};

/// `rr` is r . r.
template <class Vector>
void conjugate_gradient_pass(const System<Vector>& system, Monitor& monitor, double rr) {
  Vectors<Vector>& vectors = system.vectors;
  Vector &r = vectors[0], &p = vectors[1], &q = vectors[2];
  if (system.precondition)
    system.precondition(r, p);
  else
    vectors.copy(p, r);
  double rz = system.precondition ? vectors.dot(r, p) : rr;

  while (monitor.can_divide_by(rz)) {
    const double pq = system.multiply(p, q, p);
    if (!monitor.can_divide_by(pq)) return;
    const double alpha = rz / pq;
    rr = vectors.add(r, -alpha, q);
    if (!monitor.wants_iteration(std::sqrt(rr))) return vectors.combine(1, system.x, alpha, p);

    const Vector& z = system.preconditioned(r, 2); // q is done with
    const double next_rz = system.precondition ? vectors.dot(r, z) : rr;
    if (!monitor.can_divide_by(next_rz)) return vectors.combine(1, system.x, alpha, p);
    vectors.advance(system.x, alpha, p, z, next_rz / rz);
    rz = next_rz;
  }
}

/// Preconditioned from the right, so its estimate is of the residual itself.
template <class Vector>
void bicgstab_pass(const System<Vector>& system, Monitor& monitor, double rr) {
  Vectors<Vector>& vectors = system.vectors;
  Vector &r = vectors[0], &p = vectors[1], &v = vectors[2], &t = vectors[3], &shadow = vectors[4];
  constexpr std::size_t spare = 5;
  vectors.copy(shadow, r);
  vectors.copy(p, r);

  for (double rho = rr;;) {
    const Vector& direction = system.preconditioned(p, spare);
    const double shadow_v = system.multiply(direction, v, shadow);
    if (!monitor.can_divide_by(shadow_v)) return;
    const double alpha = rho / shadow_v;
    vectors.combine(1, system.x, alpha, direction);
    vectors.add(r, -alpha, v);

    const Vector& stabiliser = system.preconditioned(r, spare);
    const double rt = system.multiply(stabiliser, t, r), tt = vectors.dot(t, t);
    const double omega = monitor.can_divide_by(tt) ? rt / tt : 0;
    vectors.combine(1, system.x, omega, stabiliser);
    if (!monitor.wants_iteration(std::sqrt(vectors.add(r, -omega, t)))) return;

    const double next_rho = vectors.dot(shadow, r);
    if (!monitor.can_divide_by(omega) || !monitor.can_divide_by(next_rho)) return;
    vectors.combine(1, p, -omega, v);
    vectors.combine(next_rho / rho * (alpha / omega), p, 1, r);
    rho = next_rho;
  }
}

/// Likewise from the right, with modified Gram-Schmidt.
template <class Vector> void gmres_pass(const System<Vector>& system, Monitor& monitor, double rr) {
  Vectors<Vector>& vectors = system.vectors;
  constexpr std::size_t spare = 1;
  const auto basis = [&](Index k) -> Vector& { return vectors[k == 0 ? 0 : k + 1]; };

  double length = std::sqrt(rr);
  Hessenberg hessenberg(length);
  for (Index k = 0; k < monitor.options().restart; ++k) {
    vectors.scale(basis(k), 1 / length);
    Vector& next = basis(k + 1);
    std::vector<double> column;
    column.push_back(system.multiply(system.preconditioned(basis(k), spare), next, basis(0)));
    double squares = vectors.add(next, -column.back(), basis(0));
    for (Index i = 1; i <= k; ++i) {
      column.push_back(vectors.dot(next, basis(i)));
      squares = vectors.add(next, -column.back(), basis(i));
    }
    length = std::sqrt(squares);
    if (!monitor.can_divide_by(hessenberg.add_column(std::move(column), length))) break;
    // With a length of zero the estimate is zero too.
    if (!monitor.wants_iteration(hessenberg.residual())) break;
  }

  const std::vector<double> weights = hessenberg.solution();
  if (weights.empty()) return;
  vectors.scale(basis(0), weights[0]);
  for (Index k = 1; k < std::ssize(weights); ++k)
    vectors.combine(1, basis(0), weights[k], basis(k));
  vectors.combine(1, system.x, 1, system.preconditioned(basis(0), spare));
}

/// Leaves the residual in work vector 0, and returns its square.
template <class Vector> double refresh_residual(const System<Vector>& system) {
  Vector& r = system.vectors[0];
  system.find_residual(r);
  return system.vectors.dot(r, r);
}

/// The residual of x = 0, given that of x in work vector 0, and its square.
template <class Vector>
double find_reference(const System<Vector>& system, const Monitor& monitor, double rr) {
  Vectors<Vector>& vectors = system.vectors;
  Vector &r = vectors[0], &guess = vectors[1], &b = vectors[2];
  const bool has_guess = vectors.dot(system.x, system.x) != 0;
  double bb = rr;
  if (has_guess) {
    vectors.copy(guess, system.x);
    system.multiply(guess, b, guess);
    bb = vectors.add(b, 1, r);
  }
  constexpr double least_square = 1e-270, magnification = 0x1p500;
  if (bb < least_square && monitor.options().absolute_tolerance == 0) {
    vectors.combine(0, guess, magnification, has_guess ? b : r);
    vectors.scale(guess, magnification);
    if (vectors.dot(guess, guess) != 0) monitor.refuse_tiny_problem();
  }
  return std::sqrt(bb);
}

template <class Vector> using Pass = void (*)(const System<Vector>&, Monitor&, double);

template <class Vector>
Convergence solve(const System<Vector>& system, Monitor& monitor, Pass<Vector> pass) {
  double rr = refresh_residual(system);
  double reference = find_reference(system, monitor, rr);
  // A guess that is so much worse than none hides b in its rounding.
  if (std::isfinite(rr) && reference < 1e-12 * std::sqrt(rr)) {
    system.vectors.scale(system.x, 0);
    rr = refresh_residual(system);
    reference = find_reference(system, monitor, rr);
  }
  monitor.set_reference(reference);
  while (monitor.wants_pass(std::sqrt(rr))) {
    pass(system, monitor, rr);
    rr = refresh_residual(system);
  }
  return monitor.reached();
}

/// Ranks that were given different options would part ways in mid-solve.
inline Monitor monitor_for(Monitor::Subject subject, const SolveOptions& options) {
  hpcweave::detail::receive(subject.site, options.tolerance, options.absolute_tolerance,
                            options.patience, options.restart);
  return {std::move(subject), options};
}

} // namespace hpcweave::solvers::detail
