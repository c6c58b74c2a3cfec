#include <hpcweave/particle/detail/migration.hpp>

#include <numeric>

namespace hpcweave::particle::detail {
namespace {

struct Ticket {
  Id id;
  Slot slot;            ///< in the block that it leaves
  std::uint32_t bucket; ///< counted within the block that it enters
};

/// A directory has an entry for each of these. Entries `i` and `directions - 1 - i` are opposite.
constexpr Box compass{{-1, -1, -1}, {2, 2, 2}};
constexpr Index directions = compass.volume(), staying = directions / 2;

} // namespace

Migration::Migration(Storage& storage)
    : storage_(storage), tickets_(storage.env, "tickets", sizeof(Ticket), Layout::ragged),
      directory_(storage.env, "ticket directory", sizeof(Group), Layout::ragged),
      directory_plan_(storage.env), ticket_plan_(storage.env), particle_plan_(storage.env) {}

void Migration::run(std::source_location site) {
  Env& env = storage_.env;
  declare_departure(env.begin(site));
  env.run([&](const Block& block) { depart(block); });

  await_arrivals();
  if (!directory_plan_.is_current())
    directory_plan_.build([&](const Block& block) { return directory_transfers(block); });
  ticket_plan_.build([&](const Block& block) { return ticket_transfers(block); },
                     [&](Step& step) { step.reads(directory_, directory_plan_); });
  particle_plan_.build([&](const Block& block) { return particle_transfers(block); },
                       [&](Step& step) { step.reads(tickets_, ticket_plan_); });

  declare_arrival(env.begin(site));
  env.run([&](const Block& block) { arrive(block); });
}

const Block* Migration::neighbour(const Block& block, Index direction) const {
  const Address way = compass.address_at(direction);
  Address at = block.box.lo;
  for (int axis = 0; axis < 3; ++axis)
    at[axis] = way[axis] > 0 ? block.box.hi[axis] : at[axis] + way[axis];
  at = storage_.grid.original(at);
  return storage_.env.box().contains(at) ? storage_.env.find(at) : nullptr;
}

Migration::Inbox& Migration::inbox(const Block& block) {
  return inboxes_[storage_.env.index_of(block)];
}

void Migration::declare_departure(Step& step) {
  step.writes(storage_.position.store);
  step.writes(tickets_);
  step.writes(directory_);
  step.reduces(far_groups_);
}

void Migration::depart(const Block& block) {
  const BucketGrid& grid = storage_.grid;
  const Slot count = storage_.count(block);
  const Id* ids = storage_.id.store.current(block).as<Id>();
  double* point = storage_.position.store.modify(block).as<double>();
  Ticket* tickets = tickets_.resize(block, count).as<Ticket>();

  Slot written = 0;
  std::vector<std::pair<BlockId, Ticket>> leaving;
  for (Slot slot = 0; slot < count; ++slot, point += grid.dimensions()) {
    if (ids[slot] == Storage::removed) continue;
    grid.wrap(point);
    const Address bucket = grid.bucket_of(point);
    const Block& to = block.box.contains(bucket) ? block : *storage_.env.find(bucket, &block);
    const Ticket ticket{ids[slot], slot, std::uint32_t(to.box.offset_of(bucket))};
    if (to.id == block.id)
      tickets[written++] = ticket;
    else
      leaving.emplace_back(to.id, ticket);
  }

  const std::span directory(directory_.resize(block, directions).as<Group>(), directions);
  std::ranges::fill(directory, Group{block.id, -1, {}});
  directory[staying] = {block.id, block.id, {0, written}};
  for (Index way = 0; way < directions && !leaving.empty(); ++way)
    if (const Block* to = neighbour(block, way)) directory[way].to = to->id;

  std::ranges::stable_sort(leaving, {}, &std::pair<BlockId, Ticket>::first);
  std::vector<Group> far;
  for (auto next = leaving.begin(); next != leaving.end();) {
    Group group{block.id, next->first, {written, 0}};
    for (; next != leaving.end() && next->first == group.to; ++next, ++group.tickets.count)
      tickets[written++] = next->second;
    const auto entry = std::ranges::find(directory, group.to, &Group::to);
    if (entry != directory.end())
      *entry = group;
    else
      far.push_back(group);
  }
  std::fill(tickets + written, tickets + count, Ticket{});
  far_groups_.add(block, far);
}

void Migration::await_arrivals() {
  inboxes_.assign(storage_.env.owned().size(), {});
  for (const Group& group : far_groups_.value())
    if (const Block& to = storage_.env.block(group.to); to.is_valid())
      inbox(to).groups.push_back(group);
}

std::vector<Transfer> Migration::directory_transfers(const Block& block) const {
  std::vector<Transfer> transfers;
  for (Index way = 0; way < directions; ++way)
    if (const Block* from = neighbour(block, way))
      transfers.push_back(
          Transfer::box(from->id, Box::cell({directions - 1 - way, 0, 0}), {way, 0, 0}));
  return transfers;
}

std::vector<Transfer> Migration::ticket_transfers(const Block& block) {
  std::array<Group, directions> near{};
  directory_plan_.gather(block, directory_, Window::of(near.data()));
  std::vector<Group>& groups = inbox(block).groups;
  std::ranges::copy_if(near, std::back_inserter(groups),
                       [](const Group& group) { return group.tickets.count > 0; });

  std::vector<Transfer> transfers;
  Index total = 0;
  for (const auto& [from, to, range] : groups) {
    transfers.push_back(
        Transfer::box(from, Box::run(range.first, range.first + range.count), {total, 0, 0}));
    total += range.count;
  }
  checked_slots(total);
  return transfers;
}

std::vector<Transfer> Migration::particle_transfers(const Block& block) {
  auto& [groups, starts] = inbox(block);
  Slot total = 0;
  for (const Group& group : groups) total += group.tickets.count;
  std::vector<Ticket> tickets(total);
  ticket_plan_.gather(block, tickets_, Window::of(tickets.data()));

  starts.assign(block.box.volume() + 1, 0);
  for (const Ticket& ticket : tickets) ++starts[ticket.bucket + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::pair<Id, Slot>> sorted(total);
  std::vector<Slot> next = starts;
  for (Slot i = 0; i < total; ++i) sorted[next[tickets[i].bucket]++] = {tickets[i].id, i};
  for (std::size_t bucket = 0; bucket + 1 < starts.size(); ++bucket)
    std::sort(sorted.begin() + starts[bucket], sorted.begin() + starts[bucket + 1]);
  std::vector<Slot> picks(total), places(total);
  for (Slot i = 0; i < total; ++i) {
    picks[i] = tickets[i].slot;
    places[sorted[i].second] = i;
  }

  std::vector<Transfer> transfers;
  Slot first = 0;
  for (const Group& group : groups) {
    const Slot last = first + group.tickets.count;
    transfers.push_back(Transfer::list(group.from, {picks.begin() + first, picks.begin() + last}, 0,
                                       {places.begin() + first, places.begin() + last}));
    first = last;
  }
  return transfers;
}

void Migration::declare_arrival(Step& step) {
  for (Column* column : storage_.columns) {
    step.reads(column->store, particle_plan_);
    step.writes(column->store);
  }
  step.writes(storage_.anchor);
  step.writes(storage_.buckets);
}

void Migration::arrive(const Block& block) {
  const std::vector<Slot>& starts = inbox(block).bucket_starts;
  const Slot count = starts.back();
  if (count == 0 && storage_.anchor.elements(block).empty() && storage_.count(block) == 0) return;

  for (Column* column : storage_.columns) {
    const Window values = column->store.resize(block, count);
    particle_plan_.gather(block, column->store, values);
    if (column == &storage_.position)
      copy(values, storage_.anchor.resize(block, count), {count, 1, 1}, column->size());
  }
  const Window buckets = storage_.buckets.overwrite(block);
  const Slot* start = starts.data();
  for_each_address({{}, block.box.shape()}, [&](Address at) {
    *buckets.as<Bucket>(at) = {block.id, {start[0], start[1] - start[0]}};
    ++start;
  });
}

} // namespace hpcweave::particle::detail
