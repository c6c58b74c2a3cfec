/// Brings particles without a cutoff back to the blocks that they are in. Their order there does
/// not matter, as long as it is the same on every layout, so only those that leave get a ticket.
///
/// Those that arrive take the slots of those that have left, in the order of both's tickets, and
/// then new slots at the end. A block that shrinks fills its remaining holes from its own end.
#pragma once

#include <hpcweave/particle/detail/routines.hpp>

namespace hpcweave::particle::detail {

class DeviceRelocation;

/// How one block changes.
struct Turnover {
  Slot kept = 0, count = 0; ///< slots that it has before and after, and after
  std::vector<Slot> places; ///< of what it gathers
};

class Relocation {
public:
  Relocation(Storage& storage, TicketOffice& office, const Routines& routines);
  ~Relocation();

  /// Collective. Every position must be allowed, and wrapped.
  void run(std::source_location site);

private:
  std::vector<Leaver> find_leavers(const Block& block) const;
  void issue_tickets(const Block& block, std::span<const Leaver> leavers);
  std::vector<Transfer> transfers(const Block& block);
  void declare_arrival(Step& step);
  void arrive(const Block& block);

  Turnover& turnover(const Block& block) { return turnovers_[storage_.env.index_of(block)]; }

  Storage& storage_;
  TicketOffice& office_;
  Plan plan_;
  std::vector<Turnover> turnovers_;
  std::unique_ptr<DeviceRelocation> on_device_; ///< null without a device
};

} // namespace hpcweave::particle::detail
