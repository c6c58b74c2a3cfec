/// The untyped part of paper.hpp: one field, and a launch whose loop the user writes.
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

  /// How many cells a buffer spans along each axis: the block, its ring, and the grid's last faces.
  static constexpr Index span(Index block_side) { return block_side + 3; }

  void create(Address cells, Index block_side, Index page_size, std::size_t element_size,
              const SideFunction& outside, bool outside_may_throw) {
    const GridShape shape{2, cells, {}, {}, {block_side, block_side, 1}};
    adopt(std::make_shared<GridState>(shape), page_size, element_size,
          {SideRule::Kind::values, outside, true, true, outside_may_throw});
    env().begin_steps_with([this, outside](bool warm_up) {
      if (!warm_up) receive(site_, outside);
      begin(warm_up);
    });
  }

  template <bool WarmUp = false> BlockRange get_blocks() { return env().get_blocks<WarmUp>(); }
  template <bool WarmUp = false> bool refresh() { return env().refresh<WarmUp>(); }
  void reset_mmat();
  Env::Statistics statistics() { return env().statistics(); }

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
  /// Beyond the ring.
  HPCWEAVE_PARALLEL_SAFE void read(const Block& block, Index x, Index y, void* value);
  [[noreturn]] HPCWEAVE_PARALLEL_SAFE void refuse(const Block& block, Index x, Index y,
                                                  const char* action);

private:
  struct Launch;

  /// Unless a layer has caught it, an exception leaves the user's loop and passes their `refresh`
  /// by.
  template <class Kernel> bool attempt(const Kernel& kernel) {
    try {
      return kernel();
    } catch (...) {
      if (!env().step().is_interrupted() && !env().step().is_running()) throw;
      BlockRange(env(), env().owned(), env().task().id).fail();
    }
    return env().step().is_warm_up() ? refresh<true>() : refresh();
  }

  Env& env();
  void adopt(const std::shared_ptr<GridState>& grid, Index page_size, std::size_t element_size,
             const SideRule& outside);
  void begin(bool warm_up);

  std::shared_ptr<dsl::LatticeField> field_;
  std::shared_ptr<Launch> launch_;
  /// Atomic, since a layer may run the code around kernels on several threads.
  std::atomic<std::source_location> site_;
};

} // namespace hpcweave::sgrid::detail
