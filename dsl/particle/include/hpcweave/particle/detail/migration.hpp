/// Sorts the particles into their buckets, however far they have moved. Blocks pull; none pushes.
///
/// 1. Each block writes a ticket for each particle, grouped by the block that it is bound for, and
///    a directory of the groups for itself and the blocks that touch it. Groups for any others,
///    which are rare, are announced to every task.
/// 2. Each block reads its neighbours' directories, and through them the tickets for itself.
/// 3. It sorts those, which gives a plan that gathers every attribute in its new order.
#pragma once

#include <hpcweave/dsl/collect.hpp>
#include <hpcweave/particle/detail/storage.hpp>
#include <hpcweave/plan.hpp>

namespace hpcweave::particle::detail {

class Migration {
public:
  explicit Migration(Storage& storage);

  /// Collective. Every position must be allowed.
  void run(std::source_location site);

private:
  /// The tickets of block `from` that are for block `to`.
  struct Group {
    BlockId from, to;
    SlotRange tickets;
  };
  /// What a block learns in the dry runs.
  struct Inbox {
    std::vector<Group> groups;
    std::vector<Slot> bucket_starts;
  };

  void declare_departure(Step& step);
  void depart(const Block& block);
  void await_arrivals();
  std::vector<Transfer> directory_transfers(const Block& block) const;
  std::vector<Transfer> ticket_transfers(const Block& block);
  std::vector<Transfer> particle_transfers(const Block& block);
  void declare_arrival(Step& step);
  void arrive(const Block& block);

  const Block* neighbour(const Block& block, Index direction) const;
  Inbox& inbox(const Block& block);

  Storage& storage_;
  Store tickets_, directory_;
  Collect<Group> far_groups_;
  Plan directory_plan_, ticket_plan_, particle_plan_;
  std::vector<Inbox> inboxes_;
};

} // namespace hpcweave::particle::detail
