/// The block loops that the library needs. It is never woven, so the program hands them to it.
#pragma once

#include <hpcweave/plan.hpp>

namespace hpcweave::tile {

/// The library's own work on one block. Users' kernels are checked where the DSL launches them.
template <class Result> struct BlockTask {
  HPCWEAVE_PARALLEL_SAFE Result operator()(const Block& block) const;

  std::function<Result(const Block&)> function;
};

/// All are collective.
class Steps {
public:
  virtual ~Steps() = default;

  virtual void build(Plan& plan, const BlockTask<std::vector<Transfer>>& transfers_of) const = 0;
  /// Runs the open step of `env` as a warm-up.
  virtual void warm_up(Env& env, const BlockTask<void>& task) const = 0;
  /// Runs it once, and returns whether it was committed.
  virtual bool attempt(Env& env, const BlockTask<void>& task) const = 0;
};

} // namespace hpcweave::tile
