/// How a launch on a Lattice goes about its steps. That follows from what the kernel declares, the
/// rules of its fields and its footprint, so it is worked out again only when one of them changes.
#pragma once

#include "ghosts.hpp"

#include <hpcweave/layer/footprint.hpp>

namespace hpcweave::dsl {

class Strategy {
public:
  Strategy(const Declaration& declared, const Footprint& footprint);

  /// Whether these would give the same strategy.
  bool suits(const Declaration& declared, const Footprint& footprint) const;

  struct Field {
    Reach around = 0; ///< over all the accesses that read the field around the cell itself
    std::optional<Ring::Shape> ring; ///< in the first of those, if the range needs one
    bool is_edited = false; ///< it is written in place, although other cells of it are read
  };
  std::vector<Field> fields; ///< for each access
  bool may_search = false;
  bool is_near_open_side = false;
  bool side_may_throw = false; ///< as a ring or an image is filled
  /// Whether it is quicker to commit blocks one by one, so that they take over each other's
  /// buffers.
  bool pays_to_roll = false;
  Traversal traversal;

private:
  Box range_;
  Address least_block_;
  std::vector<Access> accesses_;
  std::vector<std::uint64_t> editions_; ///< of each access's Ghosts
  bool has_reductions_;
  std::vector<Reach> reach_;
};

} // namespace hpcweave::dsl
