/// A kernel call without its types, and the engine that runs it on the blocks of a grid.
///
/// Kernels never declare their stencils. Every read ORs its reach into a word, and reads the centre
/// cell in place of any that the ghost ring lacks. A dry run on one cell gives the first guess; a
/// sweep that read further is a miss, which widens the ring and runs the kernel again. Once the
/// optimiser has proved the reach, the rings cover it, and reads are no longer checked.
#pragma once

#include <hpcweave/reduction.hpp>
#include <hpcweave/sgrid/detail/field_state.hpp>

namespace hpcweave::sgrid::detail {

struct Operand {
  FieldState* field = nullptr;
  bool written = false;
};

/// An operand's memory in a Tile. Both windows have their origin at the tile's first cell.
struct Port {
  Window in;
  Window out;        ///< of a written operand; may be `in` itself
  Reach valid = 0;   ///< how far around each cell `in` holds true values
  Reach touched = 0; ///< gains how far the kernel read, even if it throws
  Store* store = nullptr;
};

/// A box of cells to compute, and the memory for it.
struct Tile {
  Box box;
  std::span<Port> ports;        ///< one per operand
  const Block* block = nullptr; ///< from which far reads search; without one they give the centre
  bool is_trial = false;        ///< contributes to no reduction
  bool is_covered = false;      ///< the kernel is proved to read only what its ports hold
  Index strip = 0;     ///< rows to sweep through all planes before the next rows; 0 for all
  Index run = 0;       ///< cells to sweep between prefetches for the next row; 0 for no prefetches
  ByteView upcoming{}; ///< memory that is needed next, for the sweep to prefetch
  bool proved = false; ///< set unless `is_covered`: any sweep touches just what this one did
};

struct Call {
  GridState* grid = nullptr;
  Box range;
  std::source_location site;
  std::span<const Operand> operands;
  std::span<Reduction* const> reductions;
  const void* identity = nullptr; ///< the same for all calls of one kernel
  const void* kernel = nullptr;
  void (*sweep)(const void* kernel, Tile& tile) = nullptr;
};

/// The runs of one Call.
class Pass {
public:
  /// Throws if the call's fields do not fit its range.
  explicit Pass(const Call& call);
  Pass(const Pass&) = delete;
  ~Pass();

  /// Collective. Makes a dry run unless the kernel is known, and returns what is known.
  const Footprint& footprint() {
    if (footprint_.epoch != env_.epoch()) {
      begin_dry_run();
      env_.run<true>([&](const Block& block) { dry_run(block); });
      learn();
    }
    return footprint_;
  }
  /// Collective. Opens the step for one attempt.
  void begin() {
    footprint();
    for (Ring* ring : choose_rings())
      if (ring) ring->prepare();
    if (choose_rolling()) fill_rings(env_, rings_, Sources::local, call_.site);
    choose_order();
    declare();
  }
  /// Fills the rings of `block` and readies `tile`, unless it has nothing to compute.
  HPCWEAVE_PARALLEL_SAFE bool open(const Block& block, Tile& tile) const;
  /// After a sweep, complete or not. False if it read beyond the rings, and so has missed.
  HPCWEAVE_PARALLEL_SAFE bool close(const Tile& tile) const;
  /// After a complete sweep.
  HPCWEAVE_PARALLEL_SAFE void finish(const Tile& tile) const;
  /// Takes, and returns, the outcome of `refresh`.
  bool end(bool committed);

private:
  void begin_dry_run();
  HPCWEAVE_PARALLEL_SAFE void dry_run(const Block& block) const;
  void learn();
  std::span<Ring* const> choose_rings();
  bool choose_rolling();
  void choose_order();
  void declare();
  Reach reach_in(const FieldState& field) const;
  bool reads_far(std::size_t operand) const;
  void trial(const Tile& whole, const Box& part, std::vector<Port>& ports) const;
  bool check_open_sides(const Tile& tile) const;

  const Call& call_;
  Env& env_;
  Footprint& footprint_;
  std::vector<Ring*> rings_; ///< per operand: the ring to fill, if any; one for each field
  std::vector<std::uint64_t> versions_;
  bool near_open_side_ = false;
  Index strip_ = 0, run_ = 0;
  bool rolling_ = false; ///< local neighbours are copied beforehand, and blocks commit one by one
};

/// Runs `call` `steps` times. `Kernel` is what `call.kernel` points to, and can be copied.
template <class Kernel>
HPCWEAVE_JOIN_POINT void launch(const Call& call, const Kernel& kernel, Index steps) {
  Pass pass(call);
  Env& env = call.grid->env;
  for (Index done = 0; done < steps;) {
    pass.begin();
    for (const Block& block : env.get_blocks()) {
      std::array<Port, Kernel::operand_count> ports;
      Tile tile{{}, ports};
      if (!pass.open(block, tile)) continue;
      try {
        const hpcweave::detail::Alone alone("a kernel");
        kernel.sweep(tile);
      } catch (...) {
        if (pass.close(tile)) throw;
      }
      pass.finish(tile);
    }
    if (pass.end(env.refresh())) ++done;
  }
}

} // namespace hpcweave::sgrid::detail
