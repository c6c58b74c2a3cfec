/// Chooses how many of the next kernel runs make a chain, and runs it if that pays.
#pragma once

#include <hpcweave/aspects/tile/job.hpp>

namespace hpcweave::tile {

struct Outcome {
  Index steps = 0;      ///< how many of the runs this is about
  bool has_run = false; ///< otherwise they are to run plainly
  std::string remark;   ///< for the profile; empty if there were just too few
};

/// Collective. `runs` is as for a Chain, and `left` counts all that must run now, if any must.
/// Calls `finish` once, which must leave the outcome's steps done.
void run_some(std::span<const Job* const> runs, std::optional<Index> left,
              const std::function<void(const Outcome&)>& finish);

} // namespace hpcweave::tile
