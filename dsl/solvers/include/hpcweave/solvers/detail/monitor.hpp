/// Decides when a solve is over, and whether it has failed. It sees only numbers.
///
/// A solve is a series of *passes*. Each starts from the true residual, and iterates on the
/// method's own estimate of it, which rounding slowly parts from the truth.
#pragma once

#include <hpcweave/solvers/convergence.hpp>

#include <limits>
#include <string>

namespace hpcweave::solvers::detail {

class Monitor {
public:
  struct Subject {
    const char* method;
    std::string field;
    std::source_location site;
    Index patience;       ///< unless the options give one
    double highest_floor; ///< that rounding may set, unless the options give a tolerance
    const char* advice;   ///< for a solve that stalls or diverges
  };

  /// Throws for options that make no sense.
  Monitor(Subject subject, const SolveOptions& options);

  /// Comes first, with the residual of x = 0.
  void set_reference(double residual);
  /// Given the true residual. Throws a SolveError if the solve has failed.
  bool wants_pass(double residual);
  /// Counts an iteration. False ends the pass.
  bool wants_iteration(double estimate);
  /// Whether a method can divide by `number`. If not, it must end its pass.
  bool can_divide_by(double number);

  /// Throws if a singular problem's `imbalance`, the part of the residual that no x changes, is
  /// beyond the goal for that `reference`. `mean` is for the message.
  void require_balance(double imbalance, double reference, double mean);
  /// For a b whose squares underflow, but which is not zero.
  [[noreturn]] void refuse_tiny_problem() const;

  const SolveOptions& options() const { return options_; }
  const Convergence& reached() const { return reached_; }

private:
  using Cause = SolveError::Cause;
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  void record(double residual);
  bool has_used(Index limit) const { return limit > 0 && reached_.iterations >= limit; }
  void mark_progress(double residual);
  [[noreturn]] void fail(Cause cause) const;
  [[noreturn]] void fail(Cause cause, const char* verb, const std::string& explanation) const;

  Subject subject_;
  SolveOptions options_;
  Convergence reached_;
  std::optional<Cause> failure_; ///< found within a pass, and thrown once x is up to date
  double reference_ = 0, goal_ = 0;
  double first_ = 0;                 ///< the true residual at the start
  double estimate_ = 0, target_ = 0; ///< of this pass
  double last_miss_ = infinity;      ///< the true residual when an estimate last proved too low
  double milestone_ = 0;             ///< the residual when it last halved
  Index milestone_at_ = 0, pass_began_at_ = -1;
};

} // namespace hpcweave::solvers::detail
