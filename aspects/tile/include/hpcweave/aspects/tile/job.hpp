/// A launch that has been made and has not yet run.
#pragma once

#include <hpcweave/dsl/lattice.hpp>
#include <hpcweave/layer/footprint.hpp>

namespace hpcweave::tile {

using dsl::Lattice;
using dsl::LatticeField;
using dsl::SideRule;

struct Job {
  /// Only with a `copy` of its sweep can the job outlive the launch.
  Job(const dsl::AnyKernel& launched, Index steps, std::shared_ptr<const void> copy)
      : declared(launched.declared), copy(std::move(copy)),
        kernel(declared, this->copy ? this->copy.get() : launched.sweep, launched.type),
        footprint(dsl::Footprint::of(launched)), steps(steps), time(lattice().time) {}
  Job(const Job&) = delete;

  Lattice& lattice() const { return *declared.range.lattice; }
  const Box& range() const { return declared.range.box; }

  dsl::Declaration declared;
  std::shared_ptr<const void> copy;
  dsl::AnyKernel kernel;
  const dsl::Footprint& footprint;
  Index steps; ///< left to run
  double time; ///< that its boundary conditions are given
  /// Those that the program made between this launch and the next.
  std::vector<std::pair<LatticeField*, LatticeField*>> swaps;
};

} // namespace hpcweave::tile
