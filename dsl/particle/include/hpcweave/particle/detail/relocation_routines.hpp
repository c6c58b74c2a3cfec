/// What a device does for each particle in a Relocation; see dsl/device.hpp.
#pragma once

#include <hpcweave/dsl/device.hpp>
#include <hpcweave/particle/detail/pen.hpp>
#include <hpcweave/particle/detail/storage.hpp>

#include <atomic>

namespace hpcweave::particle::detail {

using dsl::DeviceArray;

/// A particle that is outside its block, or has been removed.
struct Leaver {
  Id id;
  Slot slot;
  std::array<double, 3> point;
};

/// Lists each block's Leavers, in any order.
struct FindLeavers {
  struct Origin {
    DeviceArray<Id> ids;
    DeviceArray<double> positions;
    DeviceArray<Slot> leavers; ///< their slots
    Pen pen;
  };

  DeviceArray<Origin> origins;
  DeviceArray<Slot> counts;
  int dimensions;

  void operator()(Index block, Index slot) const {
    const Origin& origin = origins[block];
    const bool is_inside = dimensions == 1   ? holds<1>(origin, slot)
                           : dimensions == 2 ? holds<2>(origin, slot)
                                             : holds<3>(origin, slot);
    if (is_inside && origin.ids[slot] != Storage::removed) return;
    origin.leavers[std::atomic_ref(counts[block]).fetch_add(1, std::memory_order_relaxed)] =
        Slot(slot);
  }
  template <int D> static bool holds(const Origin& origin, Index slot) {
    return origin.pen.holds(DeviceArray<Vec<D>>{origin.positions.address}[slot]);
  }
};

/// Makes one array of them all, for the host to fetch.
struct DescribeLeavers {
  DeviceArray<FindLeavers::Origin> origins;
  DeviceArray<Index> firsts; ///< of each block's
  DeviceArray<Leaver> leavers;
  int dimensions;

  void operator()(Index block, Index item) const {
    const FindLeavers::Origin& origin = origins[block];
    const Slot slot = origin.leavers[item];
    const auto along = [&](int axis) {
      return axis < dimensions ? origin.positions[Index{slot} * dimensions + axis] : 0;
    };
    leavers[firsts[block] + item] = {origin.ids[slot], slot, {along(0), along(1), along(2)}};
  }
};

/// Copies the values of one attribute.
struct PlaceValues {
  struct Run {
    DeviceArray<std::byte> from, to;
    DeviceArray<Slot> places; ///< null if each keeps its own
  };

  DeviceArray<Run> runs;
  Index size; ///< of a value

  void operator()(Index block, Index item) const {
    if (size % 8 == 0)
      copy<std::uint64_t>(runs[block], item, size / 8);
    else
      copy<std::byte>(runs[block], item, size);
  }
  template <class Word> static void copy(Run run, Index item, Index words) {
    const Index place = run.places.address != 0 ? run.places[item] : item;
    const DeviceArray<Word> from{run.from.address}, to{run.to.address};
    for (Index i = 0; i < words; ++i) to[place * words + i] = from[item * words + i];
  }
};

} // namespace hpcweave::particle::detail
