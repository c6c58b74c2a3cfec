/// Connections among `N` particles each, without the kernels' C++ types.
///
/// Each particle carries a Membership of every connection that it is in. From those, a block works
/// out its Links, and a plan that gathers the members that other blocks hold. Both are a cache. A
/// block looks for a member in the buckets around it, and failing that asks all tasks.
#pragma once

#include <hpcweave/particle/detail/baggage.hpp>
#include <hpcweave/particle/detail/referrer.hpp>
#include <hpcweave/particle/input.hpp>

namespace hpcweave::particle::detail {

template <int N> struct Membership {
  std::array<Id, N> atoms;
  Id id;
  int type;
  int role; ///< which of the atoms carries it
};

/// A connection by its members' slots, in arrays that hold a block's own particles and then its
/// *guests*, which are the members from elsewhere.
template <int N> struct Link {
  std::array<Slot, N> slots;
  int type;
  Id id;
};

/// All connections that have a member in one block.
template <int N> struct Links {
  /// Those whose member 0 is the block's own, in the order of its slots. Reductions count these.
  std::vector<Link<N>> led;
  std::vector<Link<N>> joined;
};

/// The Links of a block on a device. After this header come the start of each particle's roles and
/// their end, the roles, and the links.
struct LinkLayout {
  /// A particle is that member of that link.
  struct Role {
    Slot link, member;
  };

  std::uint64_t roles, links; ///< offsets, in bytes
};

/// As a Pattern, it gathers a block's particles and its guests, and its table is the Links.
template <int N> class Topology final : public Referrer, public dsl::Pattern {
public:
  Topology(Engine& engine, const std::string& name, std::source_location site);

  const std::string& name() const { return baggage_.name(); }
  /// Says whose they are.
  Column& column() { return baggage_.column(); }
  Index size() const { return size_; }
  /// Counts the changes to the connections.
  Index changes() const { return changes_; }

  // All of these are collective.

  /// Adds all, or throws and adds none.
  void add(std::span<const Connection<N>> connections, std::source_location site);
  /// By id, then by atoms and type.
  std::vector<Connection<N>> values(std::source_location site);
  /// Comes before any use as a Pattern.
  void catch_up(std::source_location site);

  bool prepare(std::source_location site) override;
  void declare(Step& step, const Read& read) const override;
  void gather(const Block& block, const Read& read, dsl::Port& port) const override;
  std::optional<dsl::Gathering> describe(const Block& block, const Read& read) const override;

  // Once prepared.

  /// Changes whenever the links may have.
  std::uint64_t edition() const { return plan_.routes().edition(); }
  /// The block's particles and its guests.
  Slot length(const Block& block) const;
  const Links<N>& links(const Block& block) const { return of(block).links; }
  /// See LinkLayout. A particle has its roles in the order in which the host goes through links.
  Bytes lay_out(const Block& block) const;

private:
  struct Guest {
    static constexpr BlockId unknown = -1;

    Id id;
    BlockId block;
    Slot slot;
  };
  struct Cache {
    Links<N> links;
    std::vector<Guest> guests;
  };

  const Cache& of(const Block& block) const { return blocks_[engine().env.index_of(block)]; }
  Cache& of(const Block& block) { return blocks_[engine().env.index_of(block)]; }
  std::span<const Id> ids(const Block& block) const;

  void check_present(std::span<const Id> wanted, std::source_location site) const;
  void forget(std::span<const Id> ids, std::source_location site) override;
  void find_links(const Block& block);
  /// Collective. Asks all blocks for the guests that are not near.
  void find_far_guests(std::vector<Id> wanted, std::source_location site);
  std::vector<Transfer> guest_transfers(const Block& block) const;

  Baggage baggage_;
  Store memberships_;
  Index size_ = 0, changes_ = 0;
  Plan plan_;
  std::vector<Cache> blocks_;
};

extern template class Topology<2>;
extern template class Topology<3>;
extern template class Topology<4>;

} // namespace hpcweave::particle::detail
