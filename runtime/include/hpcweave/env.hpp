/// The Env: an index space cut into blocks, and the protocol by which kernels update them.
///
///   Step& step = env.begin();          // declare what the kernel touches
///   step.reads(u, halo);
///   step.writes(u);
///   env.run([&](const Block& block) { ... });
///
/// A kernel may read any address and writes only its own block. Blocks depend on the problem alone,
/// never on the number of tasks. Every task runs the code between kernels, with the same values, so
/// all calls outside a kernel are collective. Threads of a rank share one Env.
#pragma once

#include <hpcweave/block.hpp>
#include <hpcweave/detail/block_tree.hpp>
#include <hpcweave/detail/join_point.hpp>
#include <hpcweave/detail/load.hpp>
#include <hpcweave/detail/weave_check.hpp>
#include <hpcweave/parallel_safe.hpp>
#include <hpcweave/step.hpp>

#include <functional>
#include <memory>
#include <source_location>

namespace hpcweave {

class Store;

/// Where blocks begin and end on each axis, ascending: n + 1 entries give n blocks.
using Cuts = std::array<std::vector<Index>, 3>;

/// Cuts `extent` into blocks of `block_shape`; the last on each axis takes what is left. Throws
/// for an extent under 1, or more than `Env::max_blocks` blocks.
Cuts regular_cuts(Address extent, Address block_shape);

/// One of the tasks that have memory of their own.
struct Task {
  int id = 0, count = 1;
};

class Env {
public:
  static constexpr Index max_blocks = Index{1} << 22;

  explicit Env(const Cuts& cuts) : Env(cuts, Unassigned{}) { assign_blocks(Task{}); }
  Env(Address extent, Address block_shape) : Env(regular_cuts(extent, block_shape)) {}
  /// The Env as `task` sees it, whatever the aspects, so that one process can test many tasks.
  Env(const Cuts& cuts, Task task) : Env(cuts, Unassigned{}) { divide_among(task); }
  Env(const Env&) = delete;
  Env& operator=(const Env&) = delete;
  /// Its Stores and Plans must be gone first.
  ~Env();

  // The tree.

  HPCWEAVE_PARALLEL_SAFE const Box& box() const { return tree_.box(); }
  HPCWEAVE_PARALLEL_SAFE BlockId block_count() const { return BlockId(tree_.blocks().size()); }
  HPCWEAVE_PARALLEL_SAFE const Block& block(BlockId id) const { return *tree_.blocks()[id]; }
  /// The largest extent of any block on each axis.
  Address block_shape() const { return block_shape_; }
  /// Groups blocks under Empty blocks, `fanout` to each, so that a search takes logarithmic time.
  void insert_joints(std::size_t fanout = 8) { tree_.insert_joints(fanout); }
  /// The block that holds `address`, or null. `reader`, a block of any Env that the calling thread
  /// is computing, is where MMAT memorises the answer.
  HPCWEAVE_PARALLEL_SAFE const Block* find(Address address, const Block* reader = nullptr) const;
  /// The blocks that share an address with `box`, in Z-order.
  HPCWEAVE_PARALLEL_SAFE std::vector<const Block*> overlapping(const Box& box) const {
    return tree_.overlapping(box);
  }

  // Kernels.

  /// Opens the step of the kernel written at `site`. It stays open until `refresh` succeeds.
  Step& begin(std::source_location site = std::source_location::current());
  /// For DSLs whose users write the block loop: `declare` opens the step when none is open.
  void begin_steps_with(std::function<void(bool warm_up)> declare) {
    declare_ = std::move(declare);
  }
  /// The open step, or the last one.
  HPCWEAVE_PARALLEL_SAFE Step& step() { return step_; }

  /// The blocks that the caller computes. A warm-up changes no Store.
  template <bool WarmUp = false> HPCWEAVE_JOIN_POINT BlockRange get_blocks() {
    return start_attempt(WarmUp);
  }
  /// Commits the step's writes and reductions, or, if any read on any task missed, discards them
  /// and returns false: the data has then been asked for, and the kernel must run again. If the
  /// kernel has thrown, this ends the step, undoes its writes, and throws that on every task.
  template <bool WarmUp = false> HPCWEAVE_JOIN_POINT bool refresh() {
    return finish_attempt(WarmUp);
  }
  /// Runs `body(block)` on every block until `refresh` succeeds.
  template <bool WarmUp = false, class Body> void run(const Body& body) {
    do {
      for (const Block& block : get_blocks<WarmUp>()) step_.compute(block, body);
    } while (!refresh<WarmUp>());
  }

  /// Reports the work that a kernel did on `block`, in any one unit, for load balancing.
  HPCWEAVE_PARALLEL_SAFE void charge(const Block& block, double work) {
    load_.charge(block.id, work);
  }
  /// Says that the work has changed abruptly, so blocks are divided by what the next step charges.
  void reweigh() { load_.shorten_window(); }

  // MMAT: what is memorised about accesses. It affects speed, never results.

  /// Forgets which blocks and remote cells were read; every Plan on this Env goes out of date.
  void reset_mmat();
  /// While off, every `find` searches the tree.
  void use_mmat(bool on) { mmat_enabled_ = on; }
  bool uses_mmat() const { return mmat_enabled_; }
  /// Changes whenever what was memorised may no longer hold.
  std::uint64_t epoch() const { return epoch_; }

  // For aspects.

  struct Statistics {
    std::uint64_t steps = 0;     ///< committed
    std::uint64_t repeats = 0;   ///< attempts discarded, warm-ups aside
    std::uint64_t mmat_hits = 0; ///< calls of `find` that needed no search
    std::uint64_t searches = 0;
  };
  Statistics statistics() const;

  Task task() const { return task_; }
  /// This task's Data blocks.
  std::span<Block* const> owned() const { return owned_; }
  /// Each task's first block, and then the number of blocks.
  const std::vector<BlockId>& firsts() const { return firsts_; }
  /// Changes owners between steps. Stores drop the blocks that leave, and hold zeros in those that
  /// arrive until they are loaded.
  void reassign(std::vector<BlockId> firsts);
  detail::Load& load() { return load_; }
  /// In order of construction.
  const std::vector<Store*>& stores() const { return stores_; }
  /// The program's Envs, in order of construction.
  static const std::vector<Env*>& all();

private:
  friend class BlockRange;
  friend class Step;
  friend class Store;
  struct Unassigned {};
  struct Memo;

  Env(const Cuts& cuts, Unassigned);
  HPCWEAVE_JOIN_POINT void assign_blocks(Task task) { divide_among(task); }
  void divide_among(Task task);
  BlockRange start_attempt(bool warm_up);
  bool finish_attempt(bool warm_up);
  void check_intact() const;

  detail::BlockTree tree_;
  detail::Load load_;
  Address block_shape_;
  Task task_;
  std::vector<BlockId> firsts_;
  std::span<Block* const> owned_;
  std::span<Block* const> attempted_; ///< what `get_blocks` last handed out
  std::vector<Block*> unfinished_;
  std::vector<Store*> stores_;
  Step step_{*this};
  std::string damage_; ///< why the Stores cannot be trusted, if a failed step could not be undone
  std::function<void(bool)> declare_;
  std::unique_ptr<Memo[]> memos_;
  bool mmat_enabled_ = true;
  std::uint64_t epoch_ = 1;
  Statistics statistics_;
};

} // namespace hpcweave
