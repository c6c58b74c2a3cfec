/// The engine under `launch`: it opens a kernel's steps, and readies a Piece for each block. A DSL
/// needs it only if its users write the loop over blocks themselves.
#pragma once

#include <hpcweave/layer/any_kernel.hpp>

namespace hpcweave {
class Patches;
class Plan;
} // namespace hpcweave

namespace hpcweave::dsl {

class Pipeline;
class Stencils;

/// How a port gets the values around a piece of a Lattice: in its block's ghost ring or, if the
/// access is mapped, in an array for the image and the ring around that.
struct Supply {
  const Plan* plan = nullptr; ///< null if there is nothing to fill, or another port fills it
  std::span<const Patches> patches{}; ///< for each owned block
  Reach reach = 0;                    ///< of the sweep's reads, as far as they are known
  bool is_proved = true;              ///< it can read no further
  Box held = Box::everything();       ///< it must read no address outside
};

class Launcher {
public:
  /// Who writes the loop. One that is written by hand calls no sweep, cannot take an exception from
  /// `open`, and may give a piece up. One that runs `elsewhere` may leave the host's buffers alone,
  /// and do what `compute` would in another memory.
  enum class Loop { own, by_hand, elsewhere };

  /// Throws if the kernel's accesses do not fit its range.
  explicit Launcher(const AnyKernel& kernel, Loop loop = Loop::own);
  Launcher(const Launcher&) = delete;
  ~Launcher();

  /// Collective. Builds what is out of date, and opens the step, or its next round.
  void begin(bool warm_up = false);
  /// Takes the outcome of `refresh`.
  void end(bool committed);
  /// After `begin`, for an access to a LatticeField.
  Supply supply(std::size_t access) const;
  /// After `begin`, for a loop that runs elsewhere: what `block` computes in this round.
  Box piece_of(const Block& block) const;

  // In the kernel of a block.

  /// Readies `piece`, whose ports must be set, unless `block` has nothing to compute. With
  /// `keeps_values`, what is overwritten starts with its old values too.
  bool open(const Block& block, Piece& piece, bool keeps_values = false) const;
  /// After a complete sweep.
  void finish(const Piece& piece) const;
  /// Drops what was written, and has the block computed again in another attempt.
  void give_up(const Piece& piece) const;
  /// Opens, sweeps and finishes.
  void compute(const Block& block) const;

private:
  void declare(Step& step) const;
  // `holder` is the block that holds the piece.
  bool open_ports(const Block& holder, Piece& piece, bool keeps_values) const;
  void compute(const Block& block, const Block& holder, const Box& box) const;
  void open_port(const Block& block, Piece& piece, std::size_t index, bool keeps_values) const;
  bool is_rolling() const;

  AnyKernel kernel_;
  const Declaration& declared_;
  Env& env_;
  Loop loop_;
  Stencils* stencils_ = nullptr;       ///< for a range on a Lattice
  std::unique_ptr<Pipeline> pipeline_; ///< for an ordered kernel
  bool is_under_way_ = false;
};

} // namespace hpcweave::dsl
