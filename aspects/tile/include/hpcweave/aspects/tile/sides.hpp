/// The program may change a field's boundary conditions while kernels wait that need the old ones.
#pragma once

#include <hpcweave/dsl/lattice.hpp>

#include <map>

namespace hpcweave::tile {

using dsl::Lattice;
using dsl::LatticeField;
using dsl::SideRule;

/// The conditions of one field at one moment.
struct Sides {
  explicit Sides(const LatticeField& field);

  std::array<SideRule, 6> rules;
  std::array<Mapping, 6> images;
};

class SideHistory {
public:
  /// The conditions that the program last gave `field`.
  std::shared_ptr<const Sides> now(LatticeField& field);
  /// The program is about to give it others.
  void will_change(LatticeField& field) { fields_.erase(&field); }
  /// Gives `field` earlier conditions, until `return_to_now`.
  void rewind(LatticeField& field, const std::shared_ptr<const Sides>& sides);
  void return_to_now();
  /// Before any field may be destroyed.
  void clear() { fields_.clear(); }

private:
  struct Versions {
    std::shared_ptr<const Sides> latest, in_force;
  };
  std::map<LatticeField*, Versions> fields_;
};

} // namespace hpcweave::tile
