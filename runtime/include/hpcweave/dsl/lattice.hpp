/// Envs whose addresses are places, and fields on them that kernels read at offsets from a cell.
///
/// A launch gives each block a ghost ring as wide as the kernel reads, and fills it from other
/// blocks and by the rules of the field's sides. So an aspect can follow such reads, whichever DSL
/// makes them.
#pragma once

#include <hpcweave/dsl/kernel.hpp>
#include <hpcweave/dsl/segments.hpp>

namespace hpcweave::dsl {

class Lattice {
public:
  /// `env_arguments` make the Env, which spans `cells` from address zero, and may have one index
  /// more on each axis.
  template <class... EnvArguments>
  Lattice(int dimensions, Address cells, EnvArguments&&... env_arguments)
      : dimensions(dimensions), cells(cells), env(env_arguments...) {
    env.insert_joints();
  }

  const int dimensions;
  const Address cells;
  Env env;
  double time = 0;     ///< that the functions of sides are given
  Address least_block; ///< the ring of a smaller block reaches as far as if it were this large
  Segments segments;   ///< for sums; an aspect that cuts a block's rows must cut them between these
};

/// A BoxFunction that is also told the time.
using SideFunction = std::function<void(const Box& box, Window values, double time)>;

/// What holds the addresses beyond one side.
struct SideRule {
  enum class Kind { none, values, mirror, periodic };

  Kind kind = Kind::none;
  SideFunction function; ///< gives the values, or adjusts the mirrored ones
  bool varies = false;   ///< `function` may give other values later
  /// `function` may throw, or read a variable that it does not hold itself.
  bool reads_variables = false;
  bool may_throw = false;
  std::shared_ptr<const void> attached{}; ///< by an aspect, at `describe_side`
};

/// For each side, its new rule if it is to have one.
using RuleChanges = std::array<std::optional<SideRule>, 6>;

/// Tells aspects that the function of `rule` calls `change(value, address, time)` for each `T`.
template <class T, class Change>
HPCWEAVE_JOIN_POINT void describe_side(SideRule& /*rule*/, std::type_identity<T> /*type*/,
                                       const Change& /*change*/) {}

/// "left", "right", and so on.
const char* side_name(int side);

class Ghosts;

/// Beyond a corner, periodic axes wrap first, and then the sides of x, y and z are tried in turn.
class LatticeField {
public:
  /// `faces` is 1 on the axes along which values sit between cells, so that there is one more.
  LatticeField(std::shared_ptr<Lattice> lattice, std::string name, ElementFormat format,
               Address faces = {}, Index page_size = 2048);
  ~LatticeField();

  Lattice& lattice() const { return *lattice_; }
  const std::shared_ptr<Lattice>& shared_lattice() const { return lattice_; }
  Store& store() { return store_; }
  const Store& store() const { return store_; }

  const SideRule& rule(int side) const { return rules_[side]; }
  /// That of the block of this number in the Store's boundary.
  const SideRule& rule_of_block(std::size_t block) const { return rules_[sides_[block]]; }
  /// Once kernels have used the field, call `change_rules` instead.
  void set_rules(const RuleChanges& rules);
  /// Where the addresses beyond a periodic or mirroring side have their images.
  Mapping mapping(int side) const;
  /// `map` without the whole periods that it adds. Throws if it is beyond its limits.
  IndexMap shortened(IndexMap map) const;
  /// Whether any of the rules has that property.
  bool any_rule(bool SideRule::* property) const;

  /// For the launch: the plans that bring blocks the values around them.
  Ghosts& ghosts() { return *ghosts_; }

private:
  void install_rules();

  std::shared_ptr<Lattice> lattice_;
  Address faces_;
  Store store_;
  std::array<SideRule, 6> rules_;
  std::array<int, 6> sides_{}; ///< of the boundary's blocks
  std::unique_ptr<Ghosts> ghosts_;
};

/// Around each cell. Its own value is read before it is written.
inline Access reads(LatticeField& field) { return {&field.store(), Use::read_first, {}, &field}; }
/// Around the image of each cell. The field may be on any Lattice.
inline Access reads(LatticeField& field, const IndexMap& map) {
  return {&field.store(), Use::read, {}, &field, map};
}
inline Access overwrites(LatticeField& field) {
  return {&field.store(), Use::overwrite, {}, &field};
}

// An aspect may defer the launches on a Lattice, so a DSL tells it of all else that happens there.

/// Throws if this thread is in a kernel.
HPCWEAVE_PARALLEL_SAFE void refuse_in_kernel();

/// Comes before anything but a kernel reads or changes the fields of `lattice`.
HPCWEAVE_JOIN_POINT inline void observe(Lattice& /*lattice*/) { refuse_in_kernel(); }
/// Comes before `field` is destroyed.
HPCWEAVE_JOIN_POINT inline void retire(LatticeField& /*field*/) {}
HPCWEAVE_JOIN_POINT inline void swap_values(LatticeField& a, LatticeField& b) {
  observe(a.lattice());
  a.store().swap_values(b.store());
}
HPCWEAVE_JOIN_POINT inline void change_rules(LatticeField& field, const RuleChanges& rules) {
  observe(field.lattice());
  field.set_rules(rules);
}

} // namespace hpcweave::dsl
