/// Many small copies on the device, in one launch.
#pragma once

#include "device_store.hpp"
#include "tables.hpp"

#include <hpcweave/aspects/gpu/jobs.hpp>
#include <hpcweave/dsl/elementwise.hpp>

namespace hpcweave::gpu {

using dsl::bytes_of;

/// Calls `visit(box)` for parts of the addresses from zero up to `shape`, each for one warp.
template <class Visit> void for_each_share(Address shape, const Visit& visit) {
  if (Box{{}, shape}.empty()) return;
  const Index most = std::max<Index>(8 * warp_size, Box{{}, shape}.volume() / 64);
  Address part{std::min(shape.x, most)};
  part.y = std::min(shape.y, most / part.x);
  part.z = std::min(shape.z, most / part.x / part.y);
  for (Address at; at.z < shape.z; at.z += part.z)
    for (at.y = 0; at.y < shape.y; at.y += part.y)
      for (at.x = 0; at.x < shape.x; at.x += part.x) visit(Box{at, lower(at + part, shape)});
}

/// No copy may write what another reads or writes. All Windows are on the device.
class Copies {
public:
  /// Starts those that `list` adds, or has added for that key.
  static void run(const Key& key, ElementFormat format, const std::function<void(Copies&)>& list);

  void add(Window from, Window to, Address shape);
  /// From an owned block. `to` is where the transfer's first element lands.
  void add(const Transfer& transfer, const StoreMemory& store, const DeviceStore& values,
           Window to);
  /// From its elements, as they were packed by another task.
  void add(const Transfer& transfer, Pointer packed, Window to);

private:
  explicit Copies(ElementFormat format) : format_(format) {}
  void add_pick(Window from, const Transfer& transfer, std::size_t pick, Window to);

  ElementFormat format_; ///< the device copies each word by itself
  std::vector<BoxCopy> boxes_;
  std::vector<Pick> picks_;
};

} // namespace hpcweave::gpu
