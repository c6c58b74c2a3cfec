/// What a device does for each particle in a migration, and to list its neighbours; see
/// dsl/device.hpp. Blocks are known by their index among those that the task owns.
#pragma once

#include <hpcweave/dsl/device.hpp>
#include <hpcweave/particle/detail/relocation_routines.hpp>
#include <hpcweave/particle/detail/tickets.hpp>

#include <atomic>

namespace hpcweave::particle::detail {

using dsl::DeviceArray;

/// Returns the count before.
template <class T> T add_to(T& count, T more = 1) {
  return std::atomic_ref(count).fetch_add(more, std::memory_order_relaxed);
}

/// A particle leaves by one of the `directions` of a directory, or by one of these.
inline constexpr Index far_way = directions, dropped_way = far_way + 1, ways = dropped_way + 1;

struct Departures {
  struct Origin {
    DeviceArray<Id> ids;
    DeviceArray<double> positions;
    DeviceArray<Ticket> tickets;
    Index first; ///< of its routes
  };
  struct Route {
    std::uint32_t way, bucket;
    Slot rank; ///< among those of its block that go that way
  };

  DeviceArray<Origin> origins;
  DeviceArray<Route> routes;
  DeviceArray<Slot> counts; ///< of each block's ways; later, where their tickets start
};

/// Wraps the positions, and counts the particles that go each way.
struct FindRoutes : Departures {
  Locator locator;
  DeviceArray<Box> destinations; ///< in each block's directions

  void operator()(Index block, Index slot) const {
    const Origin origin = origins[block];
    Route route{dropped_way, 0, 0};
    if (origin.ids[slot] != Storage::removed) {
      double* point = &origin.positions[slot * locator.cell.dimensions()];
      locator.cell.wrap(point);
      route = route_to(locator.bucket_of(point), destinations + block * directions);
    }
    route.rank = add_to(counts[block * ways + route.way]);
    routes[origin.first + slot] = route;
  }
  static Route route_to(Address bucket, DeviceArray<Box> around) {
    std::uint32_t way = staying;
    if (!around[way].contains(bucket))
      for (way = 0; way < directions && !around[way].contains(bucket);) ++way;
    return {way, way == far_way ? 0 : std::uint32_t(around[way].offset_of(bucket)), 0};
  }
};

struct IssueTickets : Departures {
  void operator()(Index block, Index slot) const {
    const Origin origin = origins[block];
    const Route route = routes[origin.first + slot];
    origin.tickets[counts[block * ways + route.way] + route.rank] = {origin.ids[slot], Slot(slot),
                                                                     route.bucket};
  }
};

/// Where a particle comes from. The arrays are the blocks' own, and then what each has gathered
/// from other tasks.
struct Source {
  std::uint32_t array;
  Slot slot;
};

/// A counting sort of the tickets that each block has gathered, by bucket and then by id.
struct Sorting {
  struct Inbox {
    DeviceArray<Ticket> tickets;
    Index first, first_bucket, first_group; ///< of its entries in the arrays below
  };
  /// The tickets up to `end` are from that array. One that was gathered is in their order.
  struct Group {
    Slot end;
    std::uint32_t array;
    bool is_gathered;
  };

  DeviceArray<Inbox> inboxes;
  DeviceArray<Group> groups;
  DeviceArray<Slot> starts; ///< of each bucket, and the end; at first, the count of the one before
  DeviceArray<Slot> ranks;  ///< of each ticket, among those of its bucket
  DeviceArray<Id> ids;      ///< by bucket and rank
  DeviceArray<Source> sources;
};

struct CountBuckets : Sorting {
  void operator()(Index block, Index item) const {
    const Inbox inbox = inboxes[block];
    ranks[inbox.first + item] = add_to(starts[inbox.first_bucket + inbox.tickets[item].bucket + 1]);
  }
};

struct FillBuckets : Sorting {
  void operator()(Index block, Index item) const {
    const Inbox inbox = inboxes[block];
    const Ticket ticket = inbox.tickets[item];
    ids[inbox.first + starts[inbox.first_bucket + ticket.bucket] + ranks[inbox.first + item]] =
        ticket.id;
  }
};

/// A particle's place in its bucket is the number of lesser ids there.
struct OrderBuckets : Sorting {
  void operator()(Index block, Index item) const {
    const Inbox inbox = inboxes[block];
    const Ticket ticket = inbox.tickets[item];
    const DeviceArray<Slot> bucket = starts + (inbox.first_bucket + ticket.bucket);
    Slot place = bucket[0];
    for (Slot other = place, end = bucket[1]; other < end; ++other)
      place += Slot{ids[inbox.first + other] < ticket.id};

    DeviceArray<Group> group = groups + inbox.first_group;
    while (group[0].end <= item) group = group + 1;
    sources[inbox.first + place] = {group[0].array,
                                    group[0].is_gathered ? Slot(item) : ticket.slot};
  }
};

/// Puts one attribute in its new order.
struct MoveValues {
  DeviceArray<Sorting::Inbox> inboxes;
  DeviceArray<Source> sources;
  DeviceArray<DeviceArray<std::byte>> from, to;
  Index size; ///< of a value

  void operator()(Index block, Index slot) const {
    const Source source = sources[inboxes[block].first + slot];
    const DeviceArray<std::byte> old = from[source.array] + source.slot * size;
    if (size % 8 == 0)
      copy<std::uint64_t>(old, to[block] + slot * size);
    else
      copy<std::byte>(old, to[block] + slot * size);
  }
  template <class Word> void copy(DeviceArray<std::byte> old, DeviceArray<std::byte> value) const {
    for (Index i = 0; i < size / Index{sizeof(Word)}; ++i)
      DeviceArray<Word>{value.address}[i] = DeviceArray<Word>{old.address}[i];
  }
};

/// One block's neighbour lists on a device. After a header come rows with an entry for each of its
/// particles, so that threads read side by side: first their counts, and then their neighbours.
struct ListLayout {
  static constexpr Index first_wall_word = 0, pitch_word = 1, header_words = 32;

  Index pitch = 0, longest = 0;

  static Index count_of(Index slot) { return header_words + slot; }
  Index neighbour_of(Index slot, Index number) const {
    return count_of(slot) + (number + 1) * pitch;
  }
  Index words() const { return neighbour_of(0, longest); }
};

/// Does what `NeighbourList::build` does, as far as there is room.
struct ListNeighbours {
  struct Place {
    DeviceArray<double> points;
    DeviceArray<double> radii; ///< at address 0 if there are none; see Bodies
    DeviceArray<Slot> lists;
    ListLayout layout;
    Address inner; ///< see Neighbourhood
    Index first_bucket;
    Slot first_wall;
  };
  struct Tally {
    std::uint64_t pairs;
    Slot longest;
  };

  DeviceArray<Place> places;
  DeviceArray<SlotRange> buckets;
  DeviceArray<Tally> tallies;
  Address ring;
  int dimensions;
  double cutoff, skin;

  void operator()(Index block, Index self) const {
    const Place place = places[block];
    const Slot count = dimensions == 2 ? list<2>(place, Slot(self)) : list<3>(place, Slot(self));
    place.lists[ListLayout::count_of(self)] = count;
    if (self == 0) {
      place.lists[ListLayout::first_wall_word] = place.first_wall;
      place.lists[ListLayout::pitch_word] = Slot(place.layout.pitch);
    }
    add_to<std::uint64_t>(tallies[block].pairs, count);
    const std::atomic_ref longest(tallies[block].longest);
    for (Slot seen = longest.load(std::memory_order_relaxed);
         seen < count && !longest.compare_exchange_weak(seen, count, std::memory_order_relaxed);)
      continue;
  }

  /// `at` is counted from the corner of the ring.
  SlotRange bucket(const Place& place, Address at) const {
    return buckets[place.first_bucket + Box{{}, place.inner + ring + ring}.offset_of(at)];
  }
  /// The last of the block's own buckets that starts at `slot` or before, counted from their first.
  Address home_of(const Place& place, Slot slot) const {
    Address home;
    for (int axis = 2; axis >= 0; --axis)
      for (Address next = home; ++next[axis] < place.inner[axis]; home = next)
        if (bucket(place, next + ring).first > slot) break;
    return home;
  }
  template <int D> Slot list(const Place& place, Slot self) const {
    constexpr double margin = 1.001; // for rounding; the pair loop applies the cutoff exactly
    const DeviceArray<Vec<D>> points{place.points.address};
    const Vec<D> point = points[self];
    const Address home = home_of(place, self);
    Slot count = 0;
    for_each_address({home, home + ring + ring + ones}, [&](Address at) {
      const SlotRange near = bucket(place, at);
      for (Slot other = near.first; other < near.first + near.count; ++other) {
        const Vec<D> r = point - points[other];
        const double reach =
            skin + (place.radii.address == 0 ? cutoff : place.radii[self] + place.radii[other]);
        if (other == self || !(dot(r, r) < margin * reach * reach)) continue;
        if (count < place.layout.longest)
          place.lists[place.layout.neighbour_of(self, count)] = other;
        ++count;
      }
    });
    return count;
  }
};

struct Routines {
  dsl::Routine<FindRoutes> find_routes;
  dsl::Routine<IssueTickets> issue_tickets;
  dsl::Routine<CountBuckets> count_buckets;
  dsl::Routine<FillBuckets> fill_buckets;
  dsl::Routine<OrderBuckets> order_buckets;
  dsl::Routine<MoveValues> move_values;
  dsl::Routine<FindLeavers> find_leavers;
  dsl::Routine<DescribeLeavers> describe_leavers;
  dsl::Routine<PlaceValues> place_values;
  dsl::Routine<ListNeighbours> list_neighbours;

  /// A template, so that only a program with particles has them.
  template <class = void> static Routines offered() {
    Routines all;
    const auto ask = []<class... Work>(dsl::Routine<Work>&... each) {
      ((each = dsl::routine(std::type_identity<Work>())), ...);
      return (each.device && ...);
    };
    return ask(all.find_routes, all.issue_tickets, all.count_buckets, all.fill_buckets,
               all.order_buckets, all.move_values, all.find_leavers, all.describe_leavers,
               all.place_values, all.list_neighbours)
               ? all
               : Routines();
  }
  /// Null if there is none.
  dsl::Device* device() const { return find_routes.device; }
};

} // namespace hpcweave::particle::detail
