/// The part of a launch that serves its accesses to LatticeFields: it sees that each port holds the
/// values around a piece, as far as the kernel reads them.
#pragma once

#include "strategy.hpp"

#include <hpcweave/dsl/launcher.hpp>

namespace hpcweave::dsl {

class Stencils {
public:
  /// The range's Env keeps one for each type of sweep.
  static Stencils& of(const AnyKernel& kernel);
  explicit Stencils(const AnyKernel& kernel);
  Stencils(const Stencils&) = delete;

  // Collective, for each attempt in this order.

  /// `kernel` must last until the attempt ends.
  void prepare(const AnyKernel& kernel, Launcher::Loop loop, bool warm_up);
  bool may_throw() const { return may_throw_; }
  /// Whether local neighbours are copied beforehand, so that blocks can commit one by one.
  bool is_rolling() const { return is_rolling_; }
  void declare(Step& step);
  /// The part of that which each later round repeats.
  void declare_reads(Step& step) const;
  Supply supply(std::size_t access) const;
  void end(bool committed);

  // In the kernel of a block.

  /// For a piece that has its box, which may be empty.
  void fill_rings(const Piece& piece) const;
  /// Once the other ports are open. False if the step has missed.
  bool open(Piece& piece) const;
  void sweep(Piece& piece) const;
  /// After a sweep, complete or not. False if it has read beyond the rings, and so has missed.
  bool close(const Piece& piece) const;

private:
  /// What one access needs in this attempt.
  struct Need {
    Ring* ring = nullptr; ///< to fill; one for each field
    Image* image = nullptr;
    std::uint64_t version = 0; ///< of the Store
  };

  const std::vector<Access>& accesses() const { return kernel_->declared.accesses; }
  bool is_by_hand() const { return loop_ == Launcher::Loop::by_hand; }
  bool is_elsewhere() const { return loop_ == Launcher::Loop::elsewhere; }
  void prepare_halos();
  void fill_rings_beforehand(Sources which);
  bool can_search_in(std::size_t access) const;
  bool sweeps_in_parts() const;
  bool is_covered(const Piece& piece) const;

  Env& env_;
  Footprint& footprint_;
  std::optional<Strategy> strategy_;

  // Of the attempt in hand.
  const AnyKernel* kernel_ = nullptr;
  std::vector<Need> needs_;
  Launcher::Loop loop_ = Launcher::Loop::own;
  bool may_throw_ = false, is_rolling_ = false;
};

} // namespace hpcweave::dsl
