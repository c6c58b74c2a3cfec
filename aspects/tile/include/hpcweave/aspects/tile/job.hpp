/// A launch that has been made and has not yet run.
#pragma once

#include <hpcweave/aspects/tile/sides.hpp>
#include <hpcweave/layer/footprint.hpp>

namespace hpcweave::tile {

using Swap = std::pair<LatticeField*, LatticeField*>;

struct Job {
  /// Only with a `copy` of its sweep can the job outlive the launch.
  Job(const dsl::AnyKernel& launched, Index steps, std::shared_ptr<const void> copy,
      SideHistory& history)
      : declared(launched.declared), copy(std::move(copy)),
        kernel(declared, this->copy ? this->copy.get() : launched.sweep, launched.type),
        footprint(dsl::Footprint::of(launched)), steps(steps), time(lattice().time) {
    for (const dsl::Access& access : declared.accesses) sides.push_back(history.now(*access.field));
  }
  Job(const Job&) = delete;

  Lattice& lattice() const { return *declared.range.lattice; }
  const Box& range() const { return declared.range.box; }
  bool reduces() const { return !declared.reductions.empty(); }

  dsl::Declaration declared;
  std::shared_ptr<const void> copy;
  dsl::AnyKernel kernel;
  const dsl::Footprint& footprint;
  Index steps;                                     ///< left to run
  double time;                                     ///< that its boundary conditions are given
  std::vector<std::shared_ptr<const Sides>> sides; ///< for each access, as they were at the launch
  std::vector<Swap> swaps; ///< that the program made between this launch and the next
};

} // namespace hpcweave::tile
