/// What each block needs for pair kernels: a plan that gathers the particles of the buckets around
/// it, and its neighbour lists. It is a cache, made from the Storage alone, so it comes out the
/// same after a change of owner or a checkpoint.
///
/// A block's arrays hold its own particles, the others' and periodic images, the wall particles,
/// and last the slot that pads the lists.
#pragma once

#include <hpcweave/dsl/pattern.hpp>
#include <hpcweave/particle/detail/routines.hpp>
#include <hpcweave/region.hpp>

namespace hpcweave::particle::detail {

struct Surroundings {
  /// Particles near a periodic side, or their images so many periods away.
  struct Image {
    SlotRange slots;
    Address periods;
  };

  Patches patches;
  Neighbourhood buckets;
  std::vector<Image> images; ///< by slot
  std::vector<double> wall_points;
  Slot first_wall = 0, nobody = 0;
  NeighbourList list;
  bool has_list = false; ///< of a device: it has been fetched
};

class DeviceLists;

/// As a Pattern, it fills the slots up to and including `nobody`, and its table is the
/// Surroundings.
class Neighbours final : public dsl::Pattern {
public:
  Neighbours(Storage& storage, const Routines& routines);
  ~Neighbours();

  /// After a migration.
  void invalidate();

  bool prepare(std::source_location site) override;
  void declare(Step& step, const Read& read) const override;
  void gather(const Block& block, const Read& read, dsl::Port& port) const override;
  std::optional<dsl::Gathering> describe(const Block& block, const Read& read) const override;

  // Once prepared, for a pair kernel on a device.

  /// Changes whenever the lists may have.
  std::uint64_t edition() const { return particle_plan_.routes().edition(); }
  /// Of each owned block; see ListLayout. None if the host has built them.
  std::span<const dsl::DeviceAddress> lists_on_device() const;
  /// Charges each block with its work.
  void charge() const;

private:
  std::size_t index(const Block& block) const { return storage_.env.index_of(block); }
  Box with_ring(const Block& block) const;
  std::vector<Transfer> bucket_transfers(const Block& block);
  std::vector<Transfer> particle_transfers(const Block& block);
  void build_list(const Block& block);
  void build_on_device();
  /// With room for the walls, whose values have that `size`.
  dsl::Gathering describe_slots(const Block& block, std::size_t size) const;
  /// `cell` gives the periods.
  dsl::Gathering describe_points(const Block& block, const Cell& cell) const;
  void gather_particles(const Block& block, const Store& store, std::byte* values) const;
  void gather_points(const Block& block, const Store& store, const Cell& cell,
                     double* points) const;

  Storage& storage_;
  Plan bucket_plan_, particle_plan_;
  Address ring_; ///< of the bucket plan
  mutable std::vector<Surroundings> blocks_;
  std::unique_ptr<DeviceLists> on_device_; ///< null without a device
};

} // namespace hpcweave::particle::detail
