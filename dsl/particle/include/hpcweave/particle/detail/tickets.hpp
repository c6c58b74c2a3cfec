/// What blocks tell each other when particles move between them.
///
/// Each block issues tickets, grouped by the block that they are bound for, and a directory of the
/// groups for itself and the blocks that touch it. Groups for any others, which are rare, are
/// announced to every task. Each block then reads its neighbours' directories, and through them the
/// tickets for itself.
#pragma once

#include <hpcweave/dsl/collect.hpp>
#include <hpcweave/particle/detail/storage.hpp>
#include <hpcweave/plan.hpp>

namespace hpcweave::particle::detail {

struct Ticket {
  Id id;
  Slot slot;            ///< in the block that it leaves
  std::uint32_t bucket; ///< counted within the block that it enters
};

/// The tickets of block `from` that are for block `to`.
struct TicketGroup {
  BlockId from, to;
  SlotRange tickets;
};

/// A directory has a group for each of these. Entries `i` and `directions - 1 - i` are opposite.
inline constexpr Box compass{{-1, -1, -1}, {2, 2, 2}};
inline constexpr Index directions = compass.volume(), staying = directions / 2;

/// The block that touches `block` in that direction, if there is one.
const Block* neighbour(const Storage& storage, const Block& block, Index direction);

/// What a block learns in the dry runs.
struct Inbox {
  std::vector<TicketGroup> groups;
  std::vector<Slot> bucket_starts;

  Slot total() const {
    Slot total = 0;
    for (const TicketGroup& group : groups) total += group.tickets.count;
    return total;
  }
};

class TicketOffice {
  using Group = TicketGroup;

public:
  /// Tickets, and the other blocks that they are for.
  using Leaving = std::vector<std::pair<BlockId, Ticket>>;

  explicit TicketOffice(Storage& storage);

  // The first step.

  void declare_issue(Step& step);
  /// Room for all of the block's.
  std::span<Ticket> blank_tickets(const Block& block, Slot count);
  /// The first `written` of its `tickets` are for the block itself. Those that are `leaving` follow
  /// them.
  void issue(const Block& block, std::span<Ticket> tickets, Slot written, Leaving leaving);
  /// In place of those two, if a device has written the tickets.
  void set_directory(const Block& block, const std::array<Group, directions>& groups);

  /// Collective. Fills the inboxes with their groups.
  void await_arrivals();

  // In a dry run after that.

  void declare_collection(Step& step) { step.reads(tickets_, plan_); }
  /// The tickets of the groups in the block's inbox.
  std::vector<Ticket> collect(const Block& block, Sources which = Sources::all);
  std::span<const Ticket> issued(const Block& block) const;

  Inbox& inbox(const Block& block) { return inboxes_[storage_.env.index_of(block)]; }
  std::span<Inbox> inboxes() { return inboxes_; }
  Store& tickets() { return tickets_; }
  /// That of `collect`.
  const Plan& plan() const { return plan_; }

private:
  std::vector<Transfer> directory_transfers(const Block& block) const;
  std::vector<Transfer> ticket_transfers(const Block& block);

  Storage& storage_;
  Store tickets_, directory_;
  Collect<Group> far_groups_;
  Plan directory_plan_, plan_;
  std::vector<Inbox> inboxes_;
};

} // namespace hpcweave::particle::detail
