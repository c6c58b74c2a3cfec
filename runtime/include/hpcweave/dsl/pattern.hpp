/// Patterns of reads that a DSL works out for itself, such as maps and neighbour lists.
#pragma once

#include <hpcweave/detail/hand_over.hpp>
#include <hpcweave/dsl/piece.hpp>
#include <hpcweave/plan.hpp>

#include <optional>

namespace hpcweave::dsl {

/// How a Pattern fills the array of one block, for an aspect that does so in another memory. Only
/// `last` and each `by` may change while the plan stays current. Shifts of one run come together.
struct Gathering {
  /// A run of gathered elements, made of doubles, to whose components `by` is added unless zero.
  struct Shift {
    Index first, count;
    std::array<double, 3> by;
  };

  const Plan* plan;
  Index length;
  Index own = 0;            ///< the array starts with so many of the block's own elements
  bool is_in_place = false; ///< it may be the block's buffer itself, made longer if need be
  Bytes last{};             ///< the values with which it ends
  std::vector<Shift> shifts{};
};

/// Brings each block of a range what its elements read, from blocks of any Env.
class Pattern {
public:
  /// One access of a kernel. Accesses that repeat its Store and its Pattern share its port.
  struct Read {
    Store& store;
    std::size_t port;
    bool is_first; ///< no earlier access has a Pattern on this Store
  };

  /// Collective. Builds what is out of date, and says whether that took a step.
  virtual bool prepare(std::source_location site) = 0;
  /// Collective.
  virtual void declare(Step& step, const Read& read) const = 0;
  /// In the kernel of `block`: sets `port.in`, and `port.table` if there is one. The sweep is left
  /// out if the step has missed.
  virtual void gather(const Block& block, const Read& read, Port& port) const = 0;
  /// What `gather` does to `port.in`, if that can be said.
  virtual std::optional<Gathering> describe(const Block& /*block*/, const Read& /*read*/) const {
    return std::nullopt;
  }
  /// Of what the program has given the pattern, and the pattern has not handed over itself.
  virtual std::uint64_t digest() const { return 0; }

protected:
  ~Pattern() = default;

  /// Room for `count` elements, which stays in this thread's cache from block to block.
  static Window buffer(const Read& read, Index count);
};

/// The Pattern of transfers that a function lists for each block. They land in one array.
class Lists final : public Pattern {
public:
  /// `transfers_of(block)` is called for blocks of `readers`, and names blocks of `sources`.
  template <class TransfersOf>
  Lists(Env& readers, Env& sources, const TransfersOf& transfers_of)
      : plan_(readers, sources),
        transfers_of_([transfers_of](const Block& block)
                          HPCWEAVE_RUNS_IN_KERNELS { return transfers_of(block); }) {}
  template <class TransfersOf>
  Lists(Env& env, const TransfersOf& transfers_of) : Lists(env, env, transfers_of) {}

  /// Has the function called again, as when its links have changed.
  void invalidate() { plan_.invalidate(); }

  bool prepare(std::source_location /*site*/) override { return build_if_due(); }
  void declare(Step& step, const Read& read) const override { step.reads(read.store, plan_); }
  void gather(const Block& block, const Read& read, Port& port) const override {
    port.in = buffer(read, plan_.length(block));
    plan_.gather(block, read.store, port.in);
  }
  std::optional<Gathering> describe(const Block& block, const Read& /*read*/) const override {
    return Gathering{&plan_, plan_.length(block)};
  }
  // When the plan is built again depends on the layout.
  std::uint64_t digest() const override {
    return plan_.was_built() ? 0 : hpcweave::detail::digest_of(transfers_of_);
  }

private:
  bool build_if_due();

  Plan plan_;
  std::function<std::vector<Transfer>(const Block&)> transfers_of_;
};

} // namespace hpcweave::dsl
