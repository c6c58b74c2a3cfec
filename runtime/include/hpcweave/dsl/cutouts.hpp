/// The Pattern that brings each block of any Env a box of a LatticeField, with what the rules of
/// the field's sides say beyond them. It suits ranges whose elements have places but no addresses,
/// such as particles. Addresses beyond a side without a rule are left out.
#pragma once

#include <hpcweave/dsl/lattice.hpp>
#include <hpcweave/dsl/pattern.hpp>
#include <hpcweave/region.hpp>

namespace hpcweave::dsl {

class Halo;

/// `port.in` has its origin at the box's first address. It holds whole elements, with the strides
/// of `shape`.
class Cutouts final : public Pattern {
public:
  /// `box_of(block)` is called for blocks of `readers`. No box may be larger than `shape`.
  Cutouts(Env& readers, LatticeField& field, Address shape,
          std::function<Box(const Block&)> box_of);
  ~Cutouts();

  /// False once the field's rules have changed. The Cutouts must then not be used.
  bool are_of(LatticeField& field) const;
  /// Has `kernel`, whose range must not be on a Lattice, read the field through this Pattern.
  void add_to(Declaration& kernel);

  bool prepare(std::source_location site) override;
  void declare(Step& step, const Read& read) const override;
  void gather(const Block& block, const Read& read, Port& port) const override;

  // For an aspect that gathers by itself, once they are prepared.

  /// Null unless `access` is through Cutouts.
  static const Cutouts* of(const Access& access) {
    return access.field ? static_cast<const Cutouts*>(access.pattern) : nullptr;
  }
  Address shape() const { return shape_; }
  const Plan& plan() const;
  /// For each owned block of the readers.
  std::span<const Patches> patches() const;

private:
  LatticeField& field_;
  std::uint64_t edition_; ///< of the field's Ghosts
  Address shape_;
  std::function<Box(const Block&)> box_of_;
  std::unique_ptr<Halo> halo_;
};

} // namespace hpcweave::dsl
