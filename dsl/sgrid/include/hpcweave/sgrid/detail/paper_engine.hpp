/// The untyped part of paper.hpp: one field whose steps the user opens and closes.
#pragma once

#include <hpcweave/sgrid/conditions.hpp>
#include <hpcweave/sgrid/detail/field_state.hpp>

namespace hpcweave::sgrid::detail {

class PaperEngine {
public:
  struct Memory {
    Window in, out;
    Address shape;
  };

  void create(Address cells, Index block_side, Index page_size, std::size_t element_size,
              const BoxFunction& outside) {
    const GridShape shape{2, cells, {}, {}, {block_side, block_side, 1}};
    adopt(std::make_shared<GridState>(shape), page_size, element_size, outside);
    grid().env.begin_steps_with([this](bool warm_up) {
      if (warm_up) reset_mmat();
      ring_->prepare();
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
    while (!kernel()) {}
  }

  /// Throws if a step is under way.
  Store& settled_store();

  // For PaperBlock. Addresses are local.

  HPCWEAVE_PARALLEL_SAFE Memory open(const Block& block);
  /// `complete` says that every cell was set; otherwise the others need their old values.
  HPCWEAVE_PARALLEL_SAFE void close(const Block& block, bool complete);
  HPCWEAVE_PARALLEL_SAFE void read(const Block& block, Address address, void* value);
  [[noreturn]] HPCWEAVE_PARALLEL_SAFE void refuse(const Block& block, Address address,
                                                  const char* action);

private:
  GridState& grid();
  void adopt(std::shared_ptr<GridState> grid, Index page_size, std::size_t element_size,
             const BoxFunction& outside);
  void declare();

  std::shared_ptr<FieldState> field_;
  Ring* ring_ = nullptr;
  std::vector<char> sets_some_; ///< per block: its kernel was seen to leave cells unset
  /// Atomic, since a layer may run the code around kernels on several threads.
  std::atomic<std::source_location> site_;
};

} // namespace hpcweave::sgrid::detail
