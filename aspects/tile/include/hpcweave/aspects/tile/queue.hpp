/// The kernels that the program has launched and that have not yet run, all on one Lattice.
///
/// They run in the program's order, several to a step where that pays. Every task holds the same
/// queue and decides alike, so all calls are collective.
#pragma once

#include <hpcweave/aspects/tile/job.hpp>

#include <atomic>
#include <cfenv>
#include <deque>
#include <thread>
#include <utility>

namespace hpcweave::tile {

/// A `cause` says what happens that cannot wait, as in "the program reads a clock".
class Queue {
public:
  /// Whether `kernel` may be added. If not, nothing is left that must run before it.
  bool admits(const dsl::AnyKernel& kernel);
  /// Runs it at once unless it can wait, for which it needs a `copy` of its sweep.
  void add(const dsl::AnyKernel& kernel, Index steps, std::shared_ptr<const void> copy);
  /// Runs it at once, and learns nothing from it.
  void run_alone(const dsl::AnyKernel& kernel);
  /// False if the caller is to make the swap.
  bool add_swap(LatticeField& a, LatticeField& b);
  /// False if the caller is to make the change.
  bool change_rules(LatticeField& field, const dsl::RuleChanges& changes);

  HPCWEAVE_PARALLEL_SAFE void flush(std::string_view cause);
  /// For what any thread may do at any time: only that which launches kernels waits for them.
  HPCWEAVE_PARALLEL_SAFE void flush_if_own(std::string_view cause);
  /// For a step of `env` that is about to start.
  void flush_unless_on(const Env& env);

private:
  class Bypass;

  void run_until(Index left, std::string_view cause);
  void return_to_now();
  void run_next(std::string_view cause);
  void run_plainly(Index steps);
  void pop(Index steps);

  std::deque<std::unique_ptr<Job>> jobs_;
  SideHistory sides_;
  Index steps_ = 0; ///< of all jobs
  femode_t mode_{}; ///< in which all jobs were called
  bool is_bypassed_ = false;
  std::atomic<std::thread::id> launcher_; ///< of the last job
};

} // namespace hpcweave::tile
