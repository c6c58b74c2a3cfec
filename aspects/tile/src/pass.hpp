/// One step of the Env in which every block runs a whole chain, after one deep exchange.
#pragma once

#include "wavefront.hpp"

#include <hpcweave/plan.hpp>

#include <list>

namespace hpcweave::tile {

/// The plans that bring each block of one grid its old values, and those in a margin around it.
class Halos {
public:
  /// Collective. A plan lives until the next `trim`.
  const Plan& plan(const Chain& chain, const Track& track);
  /// Forgets all but those that were used last.
  void trim();

private:
  struct Halo {
    Margin margin;
    Box limits;
    Plan plan;
  };
  std::list<Halo> halos_;
};

/// All calls are collective.
class Pass {
public:
  Pass(const Chain& chain, const Cutting& cutting, Halos& halos);

  enum class Verdict { pays, pays_uncut, too_heavy, no_room };
  /// Times a few columns on each task, and changes nothing.
  Verdict try_out() const;
  /// False, with nothing changed, if a kernel threw or read further than it had before.
  bool run() const;

private:
  Step& begin() const;
  bool compute(const Block& block) const;
  std::vector<Ends> sources(const Block& block) const;

  const Chain& chain_;
  const Cutting& cutting_;
  std::vector<const Plan*> plans_; ///< per track
};

} // namespace hpcweave::tile
