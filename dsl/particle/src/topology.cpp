#include <hpcweave/particle/detail/topology.hpp>

#include "run_list.hpp"

#include <bit>

namespace hpcweave::particle::detail {
namespace {

/// Where particles are, by id. A standard map's allocations would take longer than the sort.
class Whereabouts {
public:
  struct Entry {
    Id id = Storage::removed;
    BlockId block = 0;
    Slot slot = 0;
  };

  /// It is quick with `usual` entries, and has room for `rare` more.
  Whereabouts(std::size_t usual, std::size_t rare)
      : shift_(64 - std::bit_width(usual + std::max(usual, rare))),
        entries_(std::size_t{1} << (64 - shift_)) {}

  /// Its entry, or the free one where that belongs.
  Entry& operator[](Id id) {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    std::size_t i = std::uint64_t(id) * golden_ratio >> shift_;
    while (entries_[i].id != id && entries_[i].id != Storage::removed)
      i = (i + 1) & (entries_.size() - 1);
    return entries_[i];
  }

private:
  int shift_;
  std::vector<Entry> entries_;
};

/// The values around a block, in the slots of its Surroundings. Its own slots are left zero.
template <class T>
std::vector<T> values_around(const Neighbours& neighbours, const Block& block, Store& store) {
  const dsl::Gathering gathering = *neighbours.describe(block, {store, 0, true});
  std::vector<T> values(std::max(gathering.plan->length(block), gathering.own));
  gathering.plan->gather(block, store, Window::of(values.data()));
  return values;
}

void sort_uniquely(std::vector<Id>& ids) {
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
}

} // namespace

template <int N>
Topology<N>::Topology(Engine& engine, const std::string& name, std::source_location site)
    : Referrer(engine), baggage_(engine, name, site),
      memberships_(engine.env, "lists of " + name, sizeof(Membership<N>), Layout::ragged),
      plan_(engine.env) {}

template <int N> std::span<const Id> Topology<N>::ids(const Block& block) const {
  const Storage& storage = engine().storage;
  return {storage.id.store.current(block).as<Id>(), storage.count(block)};
}

// Changes.

template <int N>
void Topology<N>::add(std::span<const Connection<N>> connections, std::source_location site) {
  engine().check_usable();
  if (connections.empty()) return;
  // Each member's id, and its place among the atoms of all the connections.
  std::vector<std::pair<Id, std::size_t>> members;
  std::vector<Id> wanted;
  for (const Connection<N>& connection : connections)
    for (const Id id : connection.atoms) {
      if (std::ranges::count(connection.atoms, id) > 1)
        throw Error(place(site), "one of the new '", name(), "' has particle ", id, " twice");
      members.emplace_back(id, members.size());
      wanted.push_back(id);
    }
  std::ranges::sort(members);
  sort_uniquely(wanted);
  check_present(wanted, site);

  baggage_.repack(site, {&memberships_}, [&](const Block& block) {
    const Fetched old = baggage_.fetch(block, memberships_, baggage_.claims(block));
    const std::span<const Id> own = ids(block);
    baggage_.write<Membership<N>>(block, memberships_, [&](Slot slot, auto& items) {
      std::ranges::copy(old.list<Membership<N>>(slot), std::back_inserter(items));
      for (const auto& [id, number] :
           std::ranges::equal_range(members, own[slot], {}, &std::pair<Id, std::size_t>::first)) {
        const Connection<N>& added = connections[number / N];
        items.push_back({added.atoms, added.id, added.type, int(number % N)});
      }
    });
  });
  size_ += std::ssize(connections);
  ++changes_;
  plan_.invalidate();
}

template <int N>
void Topology<N>::check_present(std::span<const Id> wanted, std::source_location site) const {
  Env& env = engine().env;
  const auto is_wanted = [&](Id id) { return std::ranges::binary_search(wanted, id); };
  Sum<Index> count;
  env.begin(site).reduces(count);
  env.run([&](const Block& block) {
    count.contribute(std::uint64_t(std::ranges::count_if(ids(block), is_wanted)));
  });
  if (count.value() == std::ssize(wanted)) return;

  Collect<Id> present;
  env.begin(site).reduces(present);
  env.run([&](const Block& block) {
    for (const Id id : ids(block))
      if (is_wanted(id)) present.add(block, id);
  });
  std::vector<Id> found = present.value();
  std::ranges::sort(found);
  throw Error(place(site), "one of the new '", name(), "' has the id ",
              *std::ranges::mismatch(wanted, found).in1,
              ", which no particle has; add the particles first");
}

template <int N> void Topology<N>::forget(std::span<const Id> ids, std::source_location site) {
  const auto is_gone = [&](Id id) { return std::ranges::binary_search(ids, id); };
  Sum<Index> left;
  const auto pack = [&](const Block& block) {
    const Fetched old = baggage_.fetch(block, memberships_, baggage_.claims(block));
    std::uint64_t led = 0;
    baggage_.write<Membership<N>>(block, memberships_, [&](Slot slot, auto& items) {
      for (const Membership<N>& membership : old.list<Membership<N>>(slot)) {
        if (std::ranges::any_of(membership.atoms, is_gone)) continue;
        items.push_back(membership);
        led += membership.role == 0;
      }
    });
    left.contribute(led);
  };
  baggage_.repack(site, {&memberships_}, pack, [&](Step& step) { step.reduces(left); });
  changes_ += std::exchange(size_, left.value()) != left.value();
  plan_.invalidate();
}

template <int N> std::vector<Connection<N>> Topology<N>::values(std::source_location site) {
  Collect<Membership<N>> leaders;
  catch_up(site);
  engine().env.begin(site).reduces(leaders);
  engine().env.run([&](const Block& block) {
    for (const auto& membership : std::span(memberships_.current(block).as<Membership<N>>(),
                                            memberships_.elements(block).hi.x))
      if (membership.role == 0) leaders.add(block, membership);
  });
  std::vector<Connection<N>> connections;
  for (const Membership<N>& leader : leaders.value())
    connections.push_back({leader.id, leader.type, leader.atoms});
  std::ranges::sort(connections, {},
                    [](const Connection<N>& c) { return std::tie(c.id, c.atoms, c.type); });
  return connections;
}

// The cache.

template <int N> void Topology<N>::catch_up(std::source_location site) {
  engine().check_usable();
  if (!baggage_.is_behind()) return;
  baggage_.catch_up<Membership<N>>(memberships_, site);
  plan_.invalidate();
}

template <int N> bool Topology<N>::prepare(std::source_location site) {
  if (plan_.is_current()) return false;
  Neighbours& neighbours = engine().neighbours;
  neighbours.prepare(site);
  blocks_.resize(engine().env.owned().size());

  Collect<Id> far;
  const auto look_near = [&](const Block& block) {
    find_links(block);
    for (const Guest& guest : of(block).guests)
      if (guest.block == Guest::unknown) far.add(block, guest.id);
    return guest_transfers(block);
  };
  plan_.build(look_near, [&](Step& step) {
    neighbours.declare(step, {engine().storage.id.store, 0, true});
    neighbours.declare(step, {baggage_.column().store, 1, true});
    step.reduces(far);
  });
  if (!far.value().empty()) find_far_guests(far.value(), site);
  return true;
}

template <int N> void Topology<N>::find_links(const Block& block) {
  Cache& cache = of(block);
  cache.links.led.clear();
  cache.links.joined.clear();
  cache.guests.clear();
  const std::size_t roles = memberships_.elements(block).hi.x;
  if (roles == 0) return;

  // Claims that have caught up say where their particles are.
  const std::span<const Id> own = ids(block);
  const std::span<const Claim> claims = baggage_.claims(block);
  const Neighbours& neighbours = engine().neighbours;
  const auto near = values_around<Id>(neighbours, block, engine().storage.id.store);
  const auto near_claims = values_around<Claim>(neighbours, block, baggage_.column().store);
  Whereabouts where(near.size(), roles * (N - 1));
  for (std::size_t i = own.size(); i < near.size(); ++i)
    if (near_claims[i].items.count > 0)
      where[near[i]] = {near[i], near_claims[i].block, near_claims[i].slot};
  for (Slot slot = 0; slot < own.size(); ++slot)
    if (claims[slot].items.count > 0) where[own[slot]] = {own[slot], block.id, slot};

  // A guest's entry is changed to its slot here.
  const auto slot_of = [&](Id id) {
    Whereabouts::Entry& entry = where[id];
    if (entry.id != id || entry.block != block.id) {
      cache.guests.push_back({id, entry.id == id ? entry.block : Guest::unknown, entry.slot});
      entry = {id, block.id, Slot(own.size() + cache.guests.size() - 1)};
    }
    return entry.slot;
  };
  const auto* next = memberships_.current(block).as<Membership<N>>();
  for (Slot slot = 0; slot < own.size(); ++slot)
    for (Slot left = claims[slot].items.count; left > 0; --left) {
      const auto& [atoms, id, type, role] = *next++;
      std::vector<Link<N>>& links = role == 0 ? cache.links.led : cache.links.joined;
      std::array<Slot, N> slots{};
      bool is_listed = false; // by an earlier member
      for (int k = 0; k < N; ++k) {
        slots[k] = k == role ? slot : slot_of(atoms[k]);
        is_listed |= k < role && slots[k] < own.size();
      }
      if (!is_listed) links.emplace_back() = {slots, type, id};
    }
}

template <int N>
void Topology<N>::find_far_guests(std::vector<Id> wanted, std::source_location site) {
  sort_uniquely(wanted);
  Env& env = engine().env;
  Collect<Guest> answers;
  env.begin(site).reduces(answers);
  env.run<true>([&](const Block& block) {
    const std::span<const Id> own = ids(block);
    for (Slot slot = 0; slot < own.size(); ++slot)
      if (std::ranges::binary_search(wanted, own[slot]))
        answers.add(block, Guest{own[slot], block.id, slot});
  });
  std::vector<Guest> found = answers.value();
  std::ranges::sort(found, {}, &Guest::id);
  plan_.build([&](const Block& block) {
    for (Guest& guest : of(block).guests)
      if (guest.block == Guest::unknown)
        guest = *std::ranges::lower_bound(found, guest.id, {}, &Guest::id);
    return guest_transfers(block);
  });
}

template <int N> std::vector<Transfer> Topology<N>::guest_transfers(const Block& block) const {
  RunList runs;
  Slot place = engine().storage.count(block);
  for (const Guest& guest : of(block).guests) {
    if (guest.block != Guest::unknown) runs.add(guest.block, {guest.slot, 1}, place);
    ++place;
  }
  return runs.finish();
}

// As a Pattern.

template <int N> Slot Topology<N>::length(const Block& block) const {
  return engine().storage.count(block) + Slot(of(block).guests.size());
}

template <int N> void Topology<N>::declare(Step& step, const Read& read) const {
  step.reads(read.store, plan_);
}

template <int N>
void Topology<N>::gather(const Block& block, const Read& read, dsl::Port& port) const {
  port.table = &links(block);
  port.in = buffer(read, length(block));
  std::copy_n(read.store.current(block).origin,
              engine().storage.count(block) * read.store.element_size(), port.in.origin);
  plan_.gather(block, read.store, port.in);
}

template <int N>
std::optional<dsl::Gathering> Topology<N>::describe(const Block& block, const Read& read) const {
  return dsl::Gathering{&plan_, length(block), engine().storage.count(block), read.is_first};
}

template <int N> Bytes Topology<N>::lay_out(const Block& block) const {
  const Slot count = engine().storage.count(block);
  std::vector<Link<N>> all = links(block).led;
  std::ranges::copy(links(block).joined, std::back_inserter(all));

  // An even number of starts keeps the links aligned.
  std::vector<Slot> starts((count + 2) / 2 * 2);
  const std::span<const Claim> claims = baggage_.claims(block);
  for (Slot slot = 0; slot < count; ++slot)
    starts[slot + 1] = starts[slot] + claims[slot].items.count;
  std::vector<LinkLayout::Role> roles(starts[count]);
  std::vector<Slot> next = starts;
  for (Slot link = 0; link < all.size(); ++link)
    for (Slot member = 0; member < N; ++member)
      if (const Slot slot = all[link].slots[member]; slot < count)
        roles[next[slot]++] = {link, member};

  const std::array parts{std::as_bytes(std::span(starts)), std::as_bytes(std::span(roles)),
                         std::as_bytes(std::span(all))};
  const std::size_t first_role = sizeof(LinkLayout) + parts[0].size();
  Bytes bytes;
  ByteWriter writer(bytes);
  writer.value(LinkLayout{first_role, first_role + parts[1].size()});
  for (const ByteView part : parts) writer.raw(part);
  return bytes;
}

template class Topology<2>;
template class Topology<3>;
template class Topology<4>;

} // namespace hpcweave::particle::detail
