/// The neighbour lists of a task's blocks, built and kept on a device.
#pragma once

#include <hpcweave/particle/detail/neighbours.hpp>

namespace hpcweave::particle::detail {

class DeviceLists {
public:
  DeviceLists(Storage& storage, const Routines& routines)
      : storage_(storage), list_(routines.list_neighbours), device_(*routines.device()) {}

  dsl::Device& device() const { return device_; }

  /// The work of a step that reads the anchors, and the radii if lists go by those. All have an
  /// entry for each owned block.
  void build(std::span<const Surroundings> blocks, std::vector<dsl::Gathering> anchors,
             std::vector<dsl::Gathering> radii);

  // Once built. Blocks are known by their index.

  /// See ListLayout.
  std::span<const dsl::DeviceAddress> addresses() const { return addresses_; }
  std::uint64_t pairs(std::size_t block) const { return tallied_[block].pairs; }
  /// For a kernel on the host, from any thread.
  void fetch(std::size_t block, Slot count, Surroundings& around) const;

private:
  using Place = ListNeighbours::Place;
  static constexpr const char* purpose = "the neighbour lists";

  /// With room for somewhat more than was last tallied.
  void lay_out(std::span<Place> places);

  Storage& storage_;
  dsl::Routine<ListNeighbours> list_;
  dsl::Device& device_;
  std::vector<dsl::DeviceAddress> addresses_;
  std::vector<ListLayout> layouts_;
  std::vector<ListNeighbours::Tally> tallied_;
  dsl::DeviceVector<Slot> lists_{device_, purpose};
  dsl::DeviceVector<Place> places_{device_, purpose};
  dsl::DeviceVector<SlotRange> buckets_{device_, purpose};
  dsl::DeviceVector<ListNeighbours::Tally> tallies_{device_, purpose};
};

} // namespace hpcweave::particle::detail
