/// A device's part in the three stages of a Migration. The host sees only counts: of each block's
/// groups, and of each bucket.
#pragma once

#include <hpcweave/particle/detail/routines.hpp>

namespace hpcweave::particle::detail {

class DeviceMigration {
public:
  DeviceMigration(Storage& storage, const Routines& routines)
      : storage_(storage), routines_(routines), device_(*routines.device()) {}

  dsl::Device& device() const { return device_; }

  // Each is the work of one step.

  /// Wraps the positions and writes the `tickets`. If a particle has jumped over a block, it
  /// returns false, and the host must do both.
  bool depart(Store& tickets);
  /// Sorts what `plan` gathers, and sets the starts of the buckets in `inboxes`.
  void sort(Store& tickets, const Plan& plan, std::span<Inbox> inboxes);
  /// Rewrites every attribute and the anchors. `immigrants` gathers from other tasks.
  void arrive(const Plan& immigrants);

  /// After `depart`.
  std::array<TicketGroup, directions> directory(const Block& block) const;

private:
  template <class T> struct Vector : dsl::DeviceVector<T> {
    Vector(dsl::Device& device) : dsl::DeviceVector<T>(device, "sorting the particles") {}
  };

  void find_destinations();
  Sorting prepare_sort(Store& tickets, const Plan& plan, std::span<const Inbox> inboxes);

  Storage& storage_;
  Routines routines_;
  dsl::Device& device_;

  std::uint64_t epoch_ = 0;         ///< of the Env, when the destinations were found
  std::vector<BlockId> neighbours_; ///< in each block's directions, or -1
  Vector<Box> destinations_{device_};

  std::vector<Slot> way_starts_;
  Vector<Departures::Origin> origins_{device_};
  Vector<Departures::Route> routes_{device_};
  Vector<Slot> counts_{device_};

  std::vector<Index> totals_; ///< that each block will have
  Vector<Sorting::Inbox> inboxes_{device_};
  Vector<Sorting::Group> groups_{device_};
  Vector<Slot> starts_{device_}, ranks_{device_};
  Vector<Id> ids_{device_};
  Vector<Source> sources_{device_};
  Vector<DeviceArray<std::byte>> from_{device_}, to_{device_};
};

} // namespace hpcweave::particle::detail
