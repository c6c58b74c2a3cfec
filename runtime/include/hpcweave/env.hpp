/// The Env: an index space cut into blocks, and the steps in which kernels update them. A DSL
/// usually has `dsl::launch` take those steps. By hand, one is:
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

#include <hpcweave/detail/attachments.hpp>
#include <hpcweave/detail/block_task.hpp>
#include <hpcweave/detail/join_point.hpp>
#include <hpcweave/detail/weave_check.hpp>
#include <hpcweave/dsl/partition.hpp>
#include <hpcweave/dsl/step.hpp>
#include <hpcweave/layer/block_range.hpp>

#include <functional>
#include <source_location>

namespace hpcweave {

class Store;

/// Partition has the calls on blocks and their owners.
class Env : public detail::Partition {
public:
  // These are templates so that only a program that makes an Env has a loop over blocks.

  template <class = void> explicit Env(const Cuts& cuts) : Env(cuts, woven_loop<>) {
    assign_blocks(Task{});
  }
  template <class = void>
  Env(Address extent, Address block_shape) : Env(regular_cuts(extent, block_shape)) {}
  /// How a related Env numbers its blocks. That of the other suits blocks of unlike proportions.
  enum class Order { z_curve, of_other };
  /// An Env that is related to `other`. Each of its blocks goes, and stays, with the block of
  /// `other` that holds the image of its first address, as far as both come in the same order. An
  /// Env that is larger, and would be shared out badly so, goes its own way.
  template <class = void>
  Env(const Cuts& cuts, Env& other, const dsl::IndexMap& to_other, Order order = Order::z_curve)
      : Env(cuts) {
    if (order == Order::of_other) number_like(other, to_other);
    follow(other, to_other);
  }
  /// The Env as `task` sees it, whatever the aspects, so that one process can test many tasks.
  template <class = void> Env(const Cuts& cuts, Task task) : Env(cuts, woven_loop<>) {
    divide_among(task);
  }
  /// Its Stores and Plans must be gone first.
  ~Env();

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
  /// Runs `body(block)` on every block, and returns what `refresh` does. Compiled libraries may
  /// call this, although they are not woven.
  template <class Body> bool attempt(const Body& body, bool warm_up = false) {
    return loop_(*this, detail::BlockTask(body), warm_up);
  }
  /// Attempts the step until it succeeds.
  template <bool WarmUp = false, class Body> void run(const Body& body) {
    while (!attempt(body, WarmUp)) continue;
  }

  /// Says that the work has changed abruptly, so blocks are divided by what the next step charges.
  void reweigh() { leader().load().shorten_window(); }
  /// Forgets which blocks and remote cells were read; every Plan on this Env goes out of date.
  void reset_mmat();

  // For aspects.

  struct Statistics {
    std::uint64_t steps = 0;     ///< committed
    std::uint64_t repeats = 0;   ///< attempts discarded, warm-ups aside
    std::uint64_t mmat_hits = 0; ///< calls of `find` that needed no search
    std::uint64_t searches = 0;
  };
  Statistics statistics() const;

  /// Changes owners between steps. Stores drop the blocks that leave, and hold zeros in those that
  /// arrive until they are loaded.
  void reassign(std::vector<BlockId> firsts);
  /// The first of the Envs that are related to this one, or itself. Its Load measures them all.
  Env& leader() { return leader_ ? *leader_ : *this; }
  /// Each task's first block here, once those of the leader are `firsts`.
  std::vector<BlockId> firsts_under(std::vector<BlockId> firsts) const;

  /// The one `State` that this Env keeps for whoever names that type. It is made on first use.
  template <class State> State& attached() { return attachments_.get<State>(); }
  /// In order of construction.
  const std::vector<Store*>& stores() const { return stores_; }
  /// The program's Envs, in order of construction.
  static const std::vector<Env*>& all();

private:
  friend class BlockRange;
  friend class Step;
  friend class Store;
  using Loop = bool (*)(Env&, const detail::BlockTask&, bool warm_up);

  template <bool WarmUp> bool loop(const detail::BlockTask& task) {
    for (const Block& block : get_blocks<WarmUp>()) step_.compute(block, task);
    return refresh<WarmUp>();
  }
  /// One copy of the loop, with its advice, serves all kernels.
  template <class = void>
  static bool woven_loop(Env& env, const detail::BlockTask& task, bool warm_up) {
    return warm_up ? env.loop<true>(task) : env.loop<false>(task);
  }

  Env(const Cuts& cuts, Loop loop);
  HPCWEAVE_JOIN_POINT void assign_blocks(Task task) { divide_among(task); }
  void divide_among(Task task);
  void follow(Env& other, const dsl::IndexMap& to_other);
  BlockRange start_attempt(bool warm_up);
  bool finish_attempt(bool warm_up);
  void count_step();
  void check_intact() const;

  Loop loop_;
  Env* leader_ = nullptr;
  std::vector<BlockId> anchors_;      ///< for each block, the leader's that it goes with
  std::span<Block* const> attempted_; ///< what `get_blocks` last handed out
  std::vector<Block*> unfinished_;
  std::vector<Store*> stores_;
  Step step_{*this};
  std::string damage_; ///< why the Stores cannot be trusted, if a failed step could not be undone
  std::function<void(bool)> declare_;
  Statistics statistics_;
  detail::Attachments attachments_;
};

} // namespace hpcweave
