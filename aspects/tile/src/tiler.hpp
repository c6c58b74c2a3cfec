/// Chooses how many of the next kernel runs make a chain, and runs it if that pays.
#pragma once

#include "pass.hpp"

#include <map>

namespace hpcweave::tile {

struct Outcome {
  Index steps = 0;      ///< how many of the runs this is about
  bool has_run = false; ///< otherwise they are to run plainly
  std::string remark;   ///< for the profile; empty if there were just too few
};

class Tiler {
public:
  /// Collective. `runs` is as for a Chain, and `left` counts all that must run now, if any must.
  Outcome run(std::span<const Job* const> runs, std::optional<Index> left);

private:
  /// What has been learned of one grid.
  struct Memory {
    Halos halos;
    /// By the kernels of a chain, and the order of magnitude of its length.
    std::map<std::pair<std::vector<const void*>, int>, Pass::Verdict> verdicts;
  };

  const Caches& caches(Env& env);
  std::size_t best_depth(std::span<const Job* const> runs, const Caches& caches) const;

  std::optional<Caches> caches_;
};

} // namespace hpcweave::tile
