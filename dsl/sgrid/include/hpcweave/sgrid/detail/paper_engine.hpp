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
              const SideFunction& outside) {
    const GridShape shape{2, cells, {}, {}, {block_side, block_side, 1}};
    adopt(std::make_shared<GridState>(shape), page_size, element_size, outside);
    grid().env.begin_steps_with([this](bool warm_up) {
      if (warm_up) reset_mmat();
      ring_->prepare();
      // A second attempt must not send values that the first has replaced, so all travel now.
      if (choose_rolling(warm_up)) fill_rings(grid().env, {&ring_, 1}, Sources::all, site_);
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
    while (!kernel()) {
    }
  }

  /// Throws if a step is under way.
  Store& settled_store();

  // For PaperBlock. Addresses are local.

  HPCWEAVE_PARALLEL_SAFE Memory open(const Block& block);
  /// `complete` says that every cell was set; otherwise the others need their old values.
  HPCWEAVE_PARALLEL_SAFE void close(const Block& block, bool complete);
  HPCWEAVE_PARALLEL_SAFE void read(const Block& block, Index x, Index y, void* value);
  [[noreturn]] HPCWEAVE_PARALLEL_SAFE void refuse(const Block& block, Index x, Index y,
                                                  const char* action);
  HPCWEAVE_PARALLEL_SAFE void refuse_unwritten(const Block& block, Index x, Index y);

private:
  GridState& grid();
  void adopt(std::shared_ptr<GridState> grid, Index page_size, std::size_t element_size,
             const SideFunction& outside);
  bool choose_rolling(bool warm_up);
  void declare();

  std::shared_ptr<FieldState> field_;
  Ring* ring_ = nullptr;
  struct BlockState {
    bool sets_some = false; ///< its kernel was seen to leave cells unset
    bool replaced = false;  ///< by an earlier attempt of this step
  };
  std::vector<BlockState> blocks_;
  bool rolling_ = false; ///< rings are filled beforehand, and blocks commit one by one
  /// Atomic, since a layer may run the code around kernels on several threads.
  std::atomic<std::source_location> site_;
};

} // namespace hpcweave::sgrid::detail
