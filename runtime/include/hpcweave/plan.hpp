/// A plan says, for each block, what it gathers from other blocks. A dry run builds it and steps
/// replay it, so addresses are resolved once and each peer gets one message with just what is read.
///
///   if (!halo.is_current()) halo.build([&](const Block& block) { return transfers_for(block); });
///   env.begin().reads(u, halo);
///   env.run([&](const Block& block) { halo.gather(block, u, Window::of(buffer)); ... });
///
/// A plan names elements, not memory, so it serves every Store of its source Env.
#pragma once

#include <hpcweave/env.hpp>
#include <hpcweave/layer/routes.hpp>

namespace hpcweave {

class Plan {
public:
  /// For blocks of `readers` that gather from blocks of `sources`.
  Plan(Env& readers, Env& sources) : readers_(readers), sources_(sources) {}
  explicit Plan(Env& env) : Plan(env, env) {}

  /// False until built, and again once blocks change owner, MMAT is reset or a checkpoint is
  /// restored, which may happen after any step. Whatever a DSL derives per block and keeps outside
  /// a Store should be rebuilt with the plan.
  bool is_current() const {
    return reader_epoch_ == readers_.epoch() && source_epoch_ == sources_.epoch();
  }
  /// Whether it has been built since it was made or invalidated.
  bool was_built() const { return reader_epoch_ != 0; }
  void invalidate() { reader_epoch_ = 0; }

  /// Collective; a warm-up step of its own. `transfers_of(block)` returns a vector of Transfer,
  /// and may read what `declare(step)` declares.
  template <class TransfersOf, class Declare>
  void build(const TransfersOf& transfers_of, const Declare& declare) {
    declare(start_building());
    readers_.run<true>([&](const Block& block) { set(block, transfers_of(block)); });
  }
  template <class TransfersOf> void build(const TransfersOf& transfers_of) {
    build(transfers_of, [](Step&) {});
  }

  /// In a kernel whose step reads `store` through this plan: runs the transfers of `block`.
  /// Local ones alone need no message, so any step may run them that does not write `store`.
  HPCWEAVE_PARALLEL_SAFE void gather(const Block& block, const Store& store, Window to,
                                     Sources which = Sources::all) const;
  /// How many elements along x the window needs that `block` gathers into.
  HPCWEAVE_PARALLEL_SAFE Index length(const Block& block) const {
    return routes_.length(readers_.index_of(block));
  }
  /// Like `gather`, without the copy: where the values of each transfer of `block` lie, to be read
  /// only. All must be boxes, and none empty.
  HPCWEAVE_PARALLEL_SAFE std::vector<Window> sources(const Block& block, const Store& store) const;
  /// For an aspect that gathers by itself. There is a list for each owned block of the readers.
  const detail::Routes& routes() const { return routes_; }

private:
  friend class Step;

  Step& start_building();
  HPCWEAVE_PARALLEL_SAFE void set(const Block& block, std::vector<Transfer> transfers);
  void finish_building();

  Env& readers_;
  Env& sources_;
  detail::Routes routes_;
  std::uint64_t reader_epoch_ = 0, source_epoch_ = 0;
};

} // namespace hpcweave
