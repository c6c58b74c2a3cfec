/// What one run of a kernel touches. A DSL declares it before the block loop, identically on every
/// task; aspects read it to move data and to agree on the outcome.
///
/// An attempt ends in one of three ways. It is committed. It has missed, and the kernel runs again.
/// Or the kernel has thrown, and the step is over with all Stores and reductions as they were.
/// Where blocks depend on each other's results, an attempt takes several *rounds*; see `goes_on`.
#pragma once

#include <hpcweave/detail/alone.hpp>
#include <hpcweave/detail/floating_point.hpp>
#include <hpcweave/detail/writes.hpp>
#include <hpcweave/layer/imports.hpp>
#include <hpcweave/layer/outcome.hpp>

namespace hpcweave {

class Env;
class Plan;
class Reduction;
class Store;

class Step {
public:
  explicit Step(Env& env) : env_(env) {}

  // Declarations.

  /// The kernel gathers from `store` through `plan`, which must be current. This cannot miss.
  void reads(Store& store, const Plan& plan);
  /// The kernel reads `store` at any address, through `Store::read`. This may miss.
  void reads(Store& store);
  /// The kernel reads its own block's old values, perhaps after it has written new ones.
  void reads_own(const Store& store);
  /// The kernel writes its own block of `store`.
  void writes(Store& store);
  /// Like `writes`, for values that nothing reads after a failure, and so need not be undone.
  void writes_scratch(Store& store);
  /// Likewise, while it also reads old values around those that it writes.
  void rewrites(Store& store);
  /// Likewise, but the kernel commits each block itself, with `Store::commit`, once no other block
  /// will read its old values. The old buffer, still in cache, then takes a later block's values,
  /// which saves a third of the memory traffic and the second buffer. A miss undoes no such commit.
  void replaces(Store& store);
  /// The kernel writes `store` in place, whatever it reads of it, and in any block of its task. It
  /// sees to it that no thread uses what another is writing.
  void edits(Store& store);
  void reduces(Reduction& reduction);
  /// How many cells, elements or particles all tasks update; by default, one per address of the
  /// Env.
  void computes(Index cells) { cells_ = cells; }
  /// The step only completes the call of a kernel at the same site, so a profile counts no call.
  void assists() { assists_ = true; }
  /// For a layer that fuses the next `steps` steps of the program into this one. A checkpoint may
  /// be taken in `refresh`, so all Stores must then hold just what the last of them would have
  /// left: no earlier step of any Env still deferred, and no later swap made. See `is_replaying`.
  void stands_for(Index steps) { count_ = steps; }
  /// The kernel may call `miss` for reasons of its own.
  void may_miss() { can_miss_ = true; }
  /// The next loop over blocks is a round that others follow. Unless it misses or throws, `refresh`
  /// returns false and keeps what was edited, and the next round declares only its reads. Their
  /// number may depend on the layout. Such a step has no reductions.
  void goes_on() { goes_on_ = true; }
  /// Spares a program that catches exceptions the cost of being ready for one: a copy of what is
  /// written in place, and an agreement among tasks. See dsl/may_throw.hpp.
  void cannot_throw() { can_throw_ = false; }
  /// Adds `count` words of notes, all zero, and returns the index of the first.
  std::size_t add_notes(std::size_t count) { return outcome_.add_notes(count); }

  // In the kernel, on any thread.

  /// Calls `body(block)`, unless an earlier block has failed, and hands what it throws to `fail`.
  template <class Body>
  HPCWEAVE_PARALLEL_SAFE void compute(const Block& block, const Body& body) noexcept {
    if (outcome_.failure().comes_before(block.id)) return;
    try {
      const detail::Alone alone(detail::Alone::kernel);
      body(block);
    } catch (...) {
      fail(block.id, std::current_exception());
    }
  }
  /// Has `refresh` throw `exception`, unless a lower block fails too, or the attempt misses.
  HPCWEAVE_PARALLEL_SAFE void fail(BlockId block, std::exception_ptr exception) noexcept;
  /// Leaves `block` out of the step's later attempts, as one that it has committed by itself.
  HPCWEAVE_PARALLEL_SAFE void finish(const Block& block);
  /// Discards this attempt on every task. Whatever caused the miss must be mended before the next.
  HPCWEAVE_PARALLEL_SAFE void miss();
  HPCWEAVE_PARALLEL_SAFE bool missed() const { return outcome_.missed(); }
  /// Sets bits in a note. Notes outlive a discarded attempt, so they can say why it missed. They
  /// must affect speed alone: a step that a checkpoint replays leaves them zero.
  HPCWEAVE_PARALLEL_SAFE void note(std::size_t index, std::uint64_t bits) {
    outcome_.note(index, bits);
  }
  /// After `refresh`: the bits that any block on any task has set.
  std::uint64_t noted(std::size_t index) const { return outcome_.notes()[index]; }

  // For aspects.

  const std::source_location& site() const { return site_; }
  Index cells() const { return cells_; }
  /// How many steps of the program this one stands for.
  Index count() const { return count_; }
  bool is_assisting() const { return assists_; }
  bool is_open() const { return state_ == State::declared || is_running(); }
  /// Whether `get_blocks` has been called, and `refresh` not yet.
  bool is_running() const { return state_ == State::running; }
  /// Whether an exception has left the loop over all its blocks. Only `fail` takes it up again.
  bool is_interrupted() const { return state_ == State::interrupted; }
  /// Whether the last attempt's kernel has thrown.
  bool failed() const { return outcome_.failed(); }
  /// Whether the program may catch a failure of this step, which must then reach every task.
  bool is_guarded() const;
  /// Whether the last `refresh` has ended a round, and not an attempt.
  bool is_between_rounds() const { return is_between_rounds_; }
  bool is_warm_up() const { return warm_up_; }
  const std::vector<Reduction*>& reductions() const { return reductions_; }
  detail::Imports& imports() { return imports_; }
  detail::Outcome& outcome() { return outcome_; }
  /// Whether tasks must combine their outcomes and reductions before the step can end.
  bool needs_agreement() const {
    return can_miss_ || !outcome_.notes().empty() || !reductions_.empty() || is_guarded();
  }
  /// Once they have: the routes that have changed, whose requests must reach their sources.
  std::vector<detail::Routes*> changed_routes();

  /// Gets a page of another task's block while a kernel waits, as `Store::save_page` packs it. Any
  /// threads may call it.
  using PageFetcher = void (*)(const Store& store, const Block& block, Index page,
                               std::span<std::byte> values);
  /// For the layer that divides blocks among tasks. With it, `Store::read` always finds its value.
  void fetch_pages_with(PageFetcher fetcher) { fetcher_ = fetcher; }

private:
  friend class BlockRange;
  friend class Env;
  friend class Plan;
  friend class Store;

  enum class State { closed, declared, running, interrupted };

  void open(std::source_location site);
  void add_write(Store& store, detail::Writes::Kind kind);
  void start_attempt(bool warm_up);
  /// Whether the step is over. Throws its failure.
  bool finish_attempt();
  void interrupt();
  void undo();

  Env& env_;
  std::source_location site_;
  Index cells_ = 0, count_ = 1;
  std::atomic<State> state_ = State::closed;
  bool assists_ = false, warm_up_ = false, can_miss_ = false, can_throw_ = true;
  bool goes_on_ = false, is_between_rounds_ = false;
  detail::Imports imports_;
  detail::Writes writes_;
  std::vector<Reduction*> reductions_;
  detail::Outcome outcome_;
  detail::SharedFloatingPoint floating_point_;
  PageFetcher fetcher_ = nullptr;
  Plan* built_ = nullptr;
};

} // namespace hpcweave
