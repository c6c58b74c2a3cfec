/// Follows a kernel that moves particles without a cutoff through a block, and tends each batch of
/// them while it is still in cache; see pen.hpp.
#pragma once

#include <hpcweave/particle/detail/engine.hpp>

namespace hpcweave::particle::detail {

class Warden {
public:
  /// It does nothing for other kernels and particles.
  HPCWEAVE_PARALLEL_SAFE Warden(Engine& engine, const dsl::Piece& piece);

  /// Wraps the new positions of these slots, and reports those that are not allowed, or have left
  /// the block's Pen.
  HPCWEAVE_PARALLEL_SAFE void tend(Slot first, Slot end) {
    if (pen_ && !holds_all(first, end)) tend_each(first, end);
  }

private:
  // Users compile this for their own processor's vectors.
  bool holds_all(Slot first, Slot end) const {
    switch (engine_.grid.dimensions()) {
    case 1: return pen_->holds_all(points_.as<Vec<1>>() + first, end - first);
    case 2: return pen_->holds_all(points_.as<Vec<2>>() + first, end - first);
    default: return pen_->holds_all(points_.as<Vec<3>>() + first, end - first);
    }
  }
  void tend_each(Slot first, Slot end);

  Engine& engine_;
  const Block& block_;
  Window points_;
  std::optional<Pen> pen_; ///< the whole domain, once it is known that some particle has left
};

} // namespace hpcweave::particle::detail
