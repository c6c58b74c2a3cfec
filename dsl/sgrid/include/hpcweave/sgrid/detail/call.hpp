/// A kernel call without its types, and the engine that runs it on the blocks of a grid.
///
/// Kernels never declare their stencils. The optimiser is asked how far one can read, and where it
/// knows, the ghost rings cover that and no read is checked. Otherwise a dry run on one cell gives
/// the first guess, and a checked sweep searches for any cell that the ring lacks. That is a miss,
/// which widens the ring and runs the kernel again. Either way, a kernel sees only true values.
#pragma once

#include <hpcweave/reduction.hpp>
#include <hpcweave/sgrid/detail/field_state.hpp>

#include <csetjmp>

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
  Reach touched = 0; ///< gains a checked sweep's reads beyond that, even if it throws
  Store* store = nullptr;
};

/// A box of cells to compute, and the memory for it.
struct Tile {
  Box box;
  std::span<Port> ports;        ///< one per operand
  const Block* block = nullptr; ///< from which reads beyond a ring search
  bool is_trial = false;        ///< contributes to no reduction
  bool is_covered = false;      ///< the kernel is known to read only what its ports hold
  Index strip = 0;     ///< rows to sweep through all planes before the next rows; 0 for all
  Index run = 0;       ///< cells to sweep between prefetches for the next row; 0 for no prefetches
  ByteView upcoming{}; ///< memory that is needed next, for the sweep to prefetch
  /// In place of a `block`: where such a read jumps to. The kernel must have nothing to destroy.
  std::jmp_buf* way_out = nullptr;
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
  Survey (*survey)() = nullptr;
};

/// The runs of one Call.
class Pass {
public:
  /// Throws if the call's fields do not fit its range.
  explicit Pass(const Call& call);
  Pass(const Pass&) = delete;
  ~Pass();

  bool is_known() const { return footprint_.is_known(env_); }
  /// Collective. Makes a dry run unless the kernel is known, and returns what is known.
  const Footprint& footprint() {
    if (!is_known()) {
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
    find_hazards();
    if (choose_rolling()) fill_rings(env_, rings_, Sources::local, call_.site, /*may_throw=*/false);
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
  void survey();
  void begin_dry_run();
  HPCWEAVE_PARALLEL_SAFE void dry_run(const Block& block) const;
  void learn();
  std::span<Ring* const> choose_rings();
  void find_hazards();
  bool choose_rolling();
  void choose_order();
  void declare();
  Reach reach_in(const FieldState& field) const;
  bool reads_far(std::size_t operand) const;
  bool trial(const Tile& whole, const Box& part, std::vector<Port>& ports) const;
  bool is_covered(const Tile& tile) const;
  bool check_open_sides(const Tile& tile) const;

  const Call& call_;
  Env& env_;
  Footprint& footprint_;
  std::vector<Ring*> rings_; ///< per operand: the ring to fill, if any; one for each field
  std::vector<std::uint64_t> versions_;
  bool near_open_side_ = false, may_throw_ = false;
  bool is_under_way_ = false;
  Index strip_ = 0, run_ = 0;
  bool rolling_ = false; ///< local neighbours are copied beforehand, and blocks commit one by one
};

/// Runs `call` `steps` times. `Kernel` is what `call.kernel` points to, and can be copied.
template <class Kernel>
HPCWEAVE_JOIN_POINT void launch(const Call& call, const Kernel& kernel, Index steps) {
  Pass pass(call);
  Env& env = call.grid->env;
  const auto compute = [&](const Block& block) {
    std::array<Port, Kernel::operand_count> ports;
    Tile tile{{}, ports};
    if (!pass.open(block, tile)) return;
    try {
      kernel.sweep(tile);
    } catch (...) {
      pass.close(tile);
      throw;
    }
    pass.finish(tile);
  };
  for (Index done = 0; done < steps;) {
    pass.begin();
    for (const Block& block : env.get_blocks()) env.step().compute(block, compute);
    if (pass.end(env.refresh())) ++done;
  }
}

} // namespace hpcweave::sgrid::detail
