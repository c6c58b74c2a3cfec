/// The kernels that the program has called and that have not yet run, all of one grid.
///
/// They run in the program's order, several to a step where that pays. Every task holds the same
/// queue and decides alike, so all calls are collective.
#pragma once

#include <hpcweave/aspects/tile/job.hpp>
#include <hpcweave/aspects/tile/steps.hpp>

#include <cfenv>
#include <deque>
#include <utility>

namespace hpcweave::tile {

class Tiler;

/// A `cause` says what happens that cannot wait, as in "the program reads a clock".
class Queue {
public:
  /// While one lives, the queue takes nothing and runs nothing.
  class Bypass {
  public:
    explicit Bypass(Queue& queue) : queue_(queue) { queue.is_bypassed_ = true; }
    Bypass(const Bypass&) = delete;
    ~Bypass() { queue_.is_bypassed_ = false; }

  private:
    Queue& queue_;
  };

  explicit Queue(std::unique_ptr<const Steps> steps);
  ~Queue();

  /// Whether `call` may be added. If not, nothing is left that must run before it.
  bool admits(const Call& call);
  /// Runs the job at once unless it can wait. Its kernel must be known.
  void add(std::unique_ptr<Job> job);
  /// False if the caller is to make the swap.
  bool add_swap(FieldState& a, FieldState& b);

  HPCWEAVE_PARALLEL_SAFE void flush(std::string_view cause);
  /// For a step of `env` that is about to start.
  void flush_unless_on(const Env& env);

private:
  void run_until(Index left, std::string_view cause);
  void run_next(std::string_view cause);
  void run_plainly(Index steps);
  void pop(Index steps);

  std::unique_ptr<Tiler> tiler_;
  std::deque<std::unique_ptr<Job>> jobs_;
  Index steps_ = 0; ///< of all jobs
  femode_t mode_{}; ///< in which all jobs were called
  bool is_bypassed_ = false;
};

} // namespace hpcweave::tile
