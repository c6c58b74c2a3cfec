/// A device's part in a Relocation. The host sees only the particles that leave their blocks.
#pragma once

#include <hpcweave/particle/detail/relocation.hpp>

namespace hpcweave::particle::detail {

class DeviceRelocation {
public:
  DeviceRelocation(Storage& storage, const Routines& routines)
      : storage_(storage), routines_(routines), device_(*routines.device()) {}

  dsl::Device& device() const { return device_; }

  // Each is the work of one step.

  void find_leavers();
  /// Rewrites every attribute.
  void arrive(const Plan& plan, std::span<const Turnover> turnovers);

  /// After `find_leavers`, by slot.
  std::span<const Leaver> leavers(const Block& block);

private:
  template <class T> struct Vector : dsl::DeviceVector<T> {
    Vector(dsl::Device& device) : dsl::DeviceVector<T>(device, "moving particles between blocks") {}
  };

  Storage& storage_;
  Routines routines_;
  dsl::Device& device_;

  std::vector<Leaver> leavers_;
  std::vector<Index> firsts_; ///< of each block's, and their end
  Vector<FindLeavers::Origin> origins_{device_};
  Vector<Slot> slots_{device_}, counts_{device_};
  Vector<Index> device_firsts_{device_};
  Vector<Leaver> device_leavers_{device_};
  Vector<PlaceValues::Run> runs_{device_};
};

} // namespace hpcweave::particle::detail
