/// A kernel call that has been made and has not yet run.
#pragma once

#include <hpcweave/sgrid/detail/call.hpp>

namespace hpcweave::tile {

using sgrid::detail::Call;
using sgrid::detail::FieldState;
using sgrid::detail::Footprint;
using sgrid::detail::GridState;
using sgrid::detail::Operand;

struct Job {
  /// Only with a `copy` of its kernel can the job outlive the call.
  Job(const Call& made, Index steps, std::shared_ptr<const void> copy,
      void (*run_plainly)(const Call&, Index steps))
      : operands(made.operands.begin(), made.operands.end()), call(made), steps(steps),
        time(made.grid->time), copy(std::move(copy)), run_plainly(run_plainly) {
    call.operands = operands;
    call.reductions = {};
    if (this->copy) call.kernel = this->copy.get();
  }
  Job(const Job&) = delete;

  const Footprint& footprint() const { return call.grid->footprints.at(call.identity); }

  std::vector<Operand> operands;
  Call call;
  Index steps; ///< left to run
  double time; ///< that its boundary conditions are given
  std::shared_ptr<const void> copy;
  void (*run_plainly)(const Call&, Index steps);
  /// Those that the program made between this call and the next.
  std::vector<std::pair<FieldState*, FieldState*>> swaps;
};

} // namespace hpcweave::tile
