/// What blocks tell each other in a migration; see migration.hpp.
#pragma once

#include <hpcweave/particle/detail/storage.hpp>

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

} // namespace hpcweave::particle::detail
