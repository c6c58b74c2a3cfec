/// The blocks that each thread computes, joined into a few large boxes. Tiling works on those, so
/// its margins cost the same however small the blocks are.
#pragma once

#include <hpcweave/dsl/lattice.hpp>

namespace hpcweave::tile {

/// Whole blocks of one thread. The kernel of the `first` computes them all.
struct Share {
  Box box;
  const Block* first = nullptr;
};

/// Joins those that make a box together, along x first.
std::vector<Share> joined(std::vector<Share> shares);

/// In bytes, for one thread.
struct Caches {
  Index first = 0, second = 0;
  Index third = 0; ///< as far as the system knows, which in a virtual machine may be far too much
};

/// Of one grid, for as long as its blocks keep their owners.
class Shares {
public:
  /// Collective.
  static const Shares& of(dsl::Lattice& grid);

  /// That which `block` is the first of, or null.
  const Share* led_by(const Block& block) const;

  /// Tasks must choose alike, so these two are the first task's on all.
  Caches caches;
  Address usual_shape;
  double cells_of_thread = 0; ///< of this task's busiest

private:
  void find(Env& env);
  void agree(Env& env);

  std::vector<Share> shares_; ///< in the order of their first blocks
  std::uint64_t epoch_ = 0;
};

} // namespace hpcweave::tile
