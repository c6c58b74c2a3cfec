/// The untyped part of paper.hpp: one field whose steps the user opens and closes.
#pragma once

#include <hpcweave/sgrid/conditions.hpp>
#include <hpcweave/sgrid/detail/field_state.hpp>

namespace hpcweave::sgrid::detail {

/// Marks the place of a read beyond the ring. The mark is a symbol, which the program has only if
/// the optimiser has left such a place in it. Without one, no block reads another's buffer.
[[gnu::always_inline]] inline void mark_far_read() {
  asm volatile(".weak hpcweave_sgrid_reads_far\n.set hpcweave_sgrid_reads_far, 1");
}

class PaperEngine {
public:
  struct Memory {
    Window in, out;
    Address shape;
  };

  /// How many cells a buffer spans along each axis: the block, its ring, and the grid's last faces.
  static constexpr Index span(Index block_side) { return block_side + 3; }

  void create(Address cells, Index block_side, Index page_size, std::size_t element_size,
              const SideFunction& outside, bool outside_may_throw) {
    const GridShape shape{2, cells, {}, {}, {block_side, block_side, 1}};
    adopt(std::make_shared<GridState>(shape), page_size, element_size, outside);
    grid().env.begin_steps_with([this, outside, outside_may_throw](bool warm_up) {
      if (!warm_up) receive(site_, outside);
      if (warm_up) reset_mmat();
      ring_->prepare();
      // A second attempt must not send values that the first has replaced, so all travel now. And
      // `open` has no way to fail.
      is_filled_ = choose_rolling(warm_up) || outside_may_throw;
      if (is_filled_) fill_rings(grid().env, {&ring_, 1}, Sources::all, site_, outside_may_throw);
      declare();
    });
  }

  template <bool WarmUp = false> BlockRange get_blocks() { return grid().env.get_blocks<WarmUp>(); }
  template <bool WarmUp = false> bool refresh() { return grid().env.refresh<WarmUp>(); }
  void reset_mmat();
  Env::Statistics statistics() { return grid().env.statistics(); }

  template <class Kernel>
  void repeat(const Kernel& kernel, std::source_location site = std::source_location::current()) {
    site_ = site;
    while (!attempt(kernel)) {
    }
  }

  /// Throws if a step is under way.
  Store& settled_store();

  // For PaperBlock. Addresses are local.

  HPCWEAVE_PARALLEL_SAFE Memory open(const Block& block) noexcept;
  /// `complete` says that every cell was set; otherwise the others need their old values.
  HPCWEAVE_PARALLEL_SAFE void close(const Block& block, bool complete) noexcept;
  HPCWEAVE_PARALLEL_SAFE void read(const Block& block, Index x, Index y, void* value);
  [[noreturn]] HPCWEAVE_PARALLEL_SAFE void refuse(const Block& block, Index x, Index y,
                                                  const char* action);

private:
  /// Unless a layer has caught it, an exception leaves the user's loop and passes their `refresh`
  /// by.
  template <class Kernel> bool attempt(const Kernel& kernel) {
    try {
      return kernel();
    } catch (...) {
      Env& env = grid().env;
      if (!env.step().is_interrupted() && !env.step().is_running()) throw;
      BlockRange(env, env.owned(), env.task().id).fail();
    }
    return grid().env.step().is_warm_up() ? refresh<true>() : refresh();
  }

  GridState& grid();
  void adopt(std::shared_ptr<GridState> grid, Index page_size, std::size_t element_size,
             const SideFunction& outside);
  bool choose_rolling(bool warm_up);
  void declare();

  std::shared_ptr<FieldState> field_;
  Ring* ring_ = nullptr;
  struct BlockState {
    bool sets_some = false; ///< its kernel was seen to leave cells unset
  };
  std::vector<BlockState> blocks_;
  bool is_filled_ = false; ///< rings are filled beforehand
  bool rolling_ = false;   ///< blocks commit one by one
  /// Atomic, since a layer may run the code around kernels on several threads.
  std::atomic<std::source_location> site_;
};

} // namespace hpcweave::sgrid::detail
