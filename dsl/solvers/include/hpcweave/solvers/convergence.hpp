/// When a solve of A x = b stops, and what it reports.
///
/// A residual is the 2-norm of b - A x, computed from x itself and never taken from a recurrence.
/// It is relative to that of x = 0, so boundary values count as part of b.
#pragma once

#include <hpcweave/error.hpp>
#include <hpcweave/geometry.hpp>

#include <optional>

namespace hpcweave::solvers {

struct SolveOptions {
  /// The relative residual to reach. By default it is 1e-10 or, where rounding rules that out, the
  /// least that can be had: up to 1e-3 for multigrid, and 1e-6 for an operator of your own.
  std::optional<double> tolerance{};
  /// A residual that is small enough whatever b is.
  double absolute_tolerance = 0;
  /// To need more is an error. 0 sets no limit.
  Index max_iterations = 0;
  /// After this many, the solve returns whatever it has reached. 0 sets no limit.
  Index stop_after = 0;
  /// A solve has stalled if its residual does not halve in this many iterations. 0 leaves that to
  /// the solver.
  Index patience = 0;
  /// For GMRES: the iterations between restarts, each of which takes a field.
  Index restart = 30;
};

struct Convergence {
  Index iterations = 0;
  double residual = 0; ///< relative
  double absolute_residual = 0;
};

/// Thrown on every rank by a solve that misses its tolerance. x then holds the last iterate.
class SolveError : public Error {
public:
  enum class Cause {
    stalled,           ///< the residual has stopped falling
    diverged,          ///< it has grown by ten orders of magnitude
    not_finite,        ///< a NaN or an infinity was met
    out_of_iterations, ///< `max_iterations` were too few
    no_solution,       ///< the problem is singular, and its sources do not balance
  };

  SolveError(const Error& message, Cause cause, const Convergence& reached)
      : Error(message), cause_(cause), reached_(reached) {}

  Cause cause() const { return cause_; }
  const Convergence& reached() const { return reached_; }

private:
  Cause cause_;
  Convergence reached_;
};

namespace vocabulary {
using solvers::Convergence;
using solvers::SolveError;
using solvers::SolveOptions;
} // namespace vocabulary

} // namespace hpcweave::solvers
