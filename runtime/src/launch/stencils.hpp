/// The part of a launch that serves its accesses to LatticeFields: it sees that each port holds the
/// values around a piece, as far as the kernel reads them.
#pragma once

#include "ghosts.hpp"

#include <hpcweave/dsl/launcher.hpp>
#include <hpcweave/layer/footprint.hpp>

namespace hpcweave::dsl {

class Stencils {
public:
  Stencils(const AnyKernel& kernel, Launcher::Loop loop);
  Stencils(const Stencils&) = delete;
  ~Stencils();

  // Collective, for each attempt in this order.

  void prepare(bool warm_up);
  bool may_throw() const { return may_throw_; }
  /// Whether local neighbours are copied beforehand, so that blocks can commit one by one.
  bool is_rolling() const { return is_rolling_; }
  void declare(Step& step);
  Supply supply(std::size_t access) const;
  void end(bool committed);

  // In the kernel of a block.

  /// For a piece that has its box, which may be empty.
  void fill_rings(const Piece& piece) const;
  /// Once the other ports are open. False if the step has missed.
  bool open(Piece& piece) const;
  /// After a sweep, complete or not. False if it has read beyond the rings, and so has missed.
  bool close(const Piece& piece) const;

private:
  /// What one access needs in this attempt.
  struct Need {
    Ring* ring = nullptr; ///< to fill; one for each field
    Image* image = nullptr;
    std::uint64_t version = 0; ///< of the Store
  };

  /// Over all the accesses that read `field` around the cell itself.
  Reach reach_in(const LatticeField& field) const;
  void prepare_halos();
  bool pays_to_roll() const;
  void fill_rings_beforehand(Sources which);
  Traversal choose_traversal() const;
  bool is_covered(const Piece& piece) const;

  const AnyKernel& kernel_;
  const std::vector<Access>& accesses_;
  Env& env_;
  const bool is_by_hand_, is_elsewhere_;
  Footprint& footprint_;
  std::vector<Need> needs_;
  bool is_near_open_side_ = false, may_throw_ = false, is_rolling_ = false, is_under_way_ = false;
  Traversal traversal_;
};

} // namespace hpcweave::dsl
