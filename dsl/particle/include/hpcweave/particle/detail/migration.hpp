/// Sorts the particles into their buckets, however far they have moved. Blocks pull; none pushes.
///
/// 1. Each block writes a ticket for each particle, grouped by the block that it is bound for, and
///    a directory of the groups for itself and the blocks that touch it. Groups for any others,
///    which are rare, are announced to every task.
/// 2. Each block reads its neighbours' directories, and through them the tickets for itself.
/// 3. It sorts those, which gives a plan that gathers every attribute in its new order.
///
/// With a device, the steps are the same, but it writes and sorts the tickets and moves the
/// attributes. The plan then has only the particles that come from other tasks.
#pragma once

#include <hpcweave/dsl/collect.hpp>
#include <hpcweave/particle/detail/routines.hpp>
#include <hpcweave/plan.hpp>

namespace hpcweave::particle::detail {

class DeviceMigration;

class Migration {
public:
  Migration(Storage& storage, const Routines& routines);
  ~Migration();

  /// Collective. Every position must be allowed.
  void run(std::source_location site);

private:
  using Group = TicketGroup;

  void run_on_device(std::source_location site);
  void declare_departure(Step& step);
  void depart(const Block& block);
  /// Up to the plan for the tickets.
  void await_arrivals();
  std::vector<Transfer> directory_transfers(const Block& block) const;
  std::vector<Transfer> ticket_transfers(const Block& block);
  std::vector<Transfer> particle_transfers(const Block& block);
  std::vector<Transfer> immigrant_transfers(const Block& block);
  void declare_arrival(Step& step);
  /// Whether `block` has no particles, before or after.
  bool stays_empty(const Block& block);
  void arrive(const Block& block);
  void write_buckets(const Block& block);

  Inbox& inbox(const Block& block);

  Storage& storage_;
  Store tickets_, directory_;
  Collect<Group> far_groups_;
  Plan directory_plan_, ticket_plan_, particle_plan_;
  std::vector<Inbox> inboxes_;
  std::unique_ptr<DeviceMigration> on_device_; ///< null without a device
};

} // namespace hpcweave::particle::detail
