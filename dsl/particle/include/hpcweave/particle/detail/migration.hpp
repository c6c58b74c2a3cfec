/// Sorts the particles into their buckets, however far they have moved. Blocks pull; none pushes.
///
/// 1. Each block issues a ticket for each particle; see tickets.hpp.
/// 2. Each block collects the tickets for itself.
/// 3. It sorts those, which gives a plan that gathers every attribute in its new order.
///
/// With a device, the steps are the same, but it writes and sorts the tickets and moves the
/// attributes. The plan then has only the particles that come from other tasks.
#pragma once

#include <hpcweave/particle/detail/routines.hpp>

namespace hpcweave::particle::detail {

class DeviceMigration;

class Migration {
public:
  Migration(Storage& storage, TicketOffice& office, const Routines& routines);
  ~Migration();

  /// Collective. Every position must be allowed.
  void run(std::source_location site);

private:
  using Group = TicketGroup;

  void run_on_device(std::source_location site);
  void declare_departure(Step& step);
  void depart(const Block& block);
  std::vector<Transfer> particle_transfers(const Block& block);
  std::vector<Transfer> immigrant_transfers(const Block& block);
  void declare_arrival(Step& step);
  /// Whether `block` has no particles, before or after.
  bool stays_empty(const Block& block);
  void arrive(const Block& block);
  void write_buckets(const Block& block);

  Inbox& inbox(const Block& block) { return office_.inbox(block); }

  Storage& storage_;
  TicketOffice& office_;
  Plan particle_plan_;
  std::unique_ptr<DeviceMigration> on_device_; ///< null without a device
};

} // namespace hpcweave::particle::detail
