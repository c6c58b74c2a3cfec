#include <hpcweave/solvers/detail/monitor.hpp>

#include <cmath>
#include <iomanip>

namespace hpcweave::solvers::detail {
namespace {

constexpr double usual_tolerance = 1e-10;
constexpr double most_growth = 1e10;
/// Beyond this, an estimate says nothing of the true residual.
constexpr double most_gain_in_a_pass = 1e-14;

template <class... Parts> std::string text(const Parts&... parts) {
  return Error(std::setprecision(3), parts...).what();
}

} // namespace

Monitor::Monitor(Subject subject, const SolveOptions& options)
    : subject_(std::move(subject)), options_(options) {
  const auto require = [&](bool holds, const char* name, auto value, const char* bound) {
    if (!holds) throw error_at(subject_.site, "a solve's ", name, " is ", bound, ", not ", value);
  };
  const double tolerance = options.tolerance.value_or(usual_tolerance);
  require(tolerance >= 0, "tolerance", tolerance, "0 or more");
  require(options.absolute_tolerance >= 0, "absolute_tolerance", options.absolute_tolerance,
          "0 or more");
  require(options.max_iterations >= 0, "max_iterations", options.max_iterations, "0 or more");
  require(options.stop_after >= 0, "stop_after", options.stop_after, "0 or more");
  require(options.patience >= 0, "patience", options.patience, "0 or more");
  require(options.restart >= 1, "restart", options.restart, "1 or more");
  if (options.patience == 0) options_.patience = subject_.patience;
}

void Monitor::set_reference(double residual) {
  reference_ = residual;
  goal_ = std::max(options_.tolerance.value_or(usual_tolerance) * residual,
                   options_.absolute_tolerance);
}

bool Monitor::wants_pass(double residual) {
  record(residual);
  if (!std::isfinite(residual + reference_)) fail(Cause::not_finite);
  if (residual <= goal_) return false;
  if (failure_ && failure_ != Cause::stalled) fail(*failure_);
  if (has_used(options_.stop_after)) return false;
  if (has_used(options_.max_iterations)) fail(Cause::out_of_iterations);
  if (failure_) fail(*failure_);
  if (pass_began_at_ == reached_.iterations)
    fail(Cause::stalled, "broke down", text("a step would divide by zero; ", subject_.advice));

  if (pass_began_at_ < 0) {
    first_ = residual;
    mark_progress(residual);
  } else if (estimate_ <= target_ || estimate_ < residual / 2) {
    // Going on from the true residual helps as long as rounding has not set a floor.
    if (residual > last_miss_ / 2) {
      if (!options_.tolerance && reached_.residual <= subject_.highest_floor) return false;
      fail(Cause::stalled, "stalled",
           "rounding allows no less, unless the operator is not linear; give a larger tolerance");
    }
    last_miss_ = residual;
    mark_progress(residual);
  }
  // After a miss, a margin keeps the next pass from missing narrowly.
  target_ = std::max(last_miss_ == infinity ? goal_ : goal_ / 4, most_gain_in_a_pass * residual);
  pass_began_at_ = reached_.iterations;
  return true;
}

bool Monitor::wants_iteration(double estimate) {
  ++reached_.iterations;
  estimate_ = estimate;
  if (!std::isfinite(estimate))
    failure_ = Cause::not_finite;
  else if (estimate > most_growth * std::max(first_, reference_))
    failure_ = Cause::diverged;
  else if (estimate <= milestone_ / 2)
    mark_progress(estimate);
  else if (reached_.iterations - milestone_at_ >= options_.patience)
    failure_ = Cause::stalled;
  return !failure_ && estimate > target_ && !has_used(options_.stop_after) &&
         !has_used(options_.max_iterations);
}

bool Monitor::can_divide_by(double number) {
  if (!std::isfinite(number)) failure_ = Cause::not_finite;
  return std::isfinite(number) && number != 0;
}

void Monitor::require_balance(double imbalance, double reference, double mean) {
  set_reference(reference);
  if (!(imbalance > goal_)) return;
  record(imbalance);
  fail(Cause::no_solution, "cannot get further",
       text("no side fixes the field, so its sources must sum to zero, but their mean is ", mean,
            "; to subtract that, pass Imbalance::remove"));
}

void Monitor::refuse_tiny_problem() const {
  throw error_at(subject_.site, "the right-hand side for field '", subject_.field,
                 "' is too small to be squared; scale it, or give an absolute_tolerance");
}

void Monitor::record(double residual) {
  reached_.absolute_residual = residual;
  reached_.residual = reference_ == 0 ? residual : residual / reference_;
}

void Monitor::mark_progress(double residual) {
  milestone_ = residual;
  milestone_at_ = reached_.iterations;
}

void Monitor::fail(Cause cause) const {
  if (cause == Cause::not_finite)
    fail(cause, "met a NaN or an infinity",
         "check the right-hand side, the first guess, the boundary values and the coefficients");
  if (cause == Cause::out_of_iterations) fail(cause, "gave up", "raise max_iterations");
  if (cause == Cause::diverged) fail(cause, "diverged", subject_.advice);
  fail(cause, "stalled",
       text("it has not halved in ", options_.patience, " iterations; ", subject_.advice,
            "; to wait longer, raise patience"));
}

void Monitor::fail(Cause cause, const char* verb, const std::string& explanation) const {
  const double goal = options_.tolerance.value_or(usual_tolerance);
  // The sign of a NaN differs between processors.
  const Error message =
      error_at(subject_.site, std::setprecision(3), subject_.method, " for field '", subject_.field,
               "' ", verb, " after ", reached_.iterations, " iterations, at a residual of ",
               std::abs(reached_.residual), " where ", goal, " is wanted: ", explanation);
  throw SolveError(message, cause, reached_);
}

} // namespace hpcweave::solvers::detail
