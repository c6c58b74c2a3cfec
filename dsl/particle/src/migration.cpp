#include <hpcweave/particle/detail/migration.hpp>

#include "device_migration.hpp"

#include <numeric>

namespace hpcweave::particle::detail {

const Block* neighbour(const Storage& storage, const Block& block, Index direction) {
  const Address way = compass.address_at(direction);
  Address at = block.box.lo;
  for (int axis = 0; axis < 3; ++axis)
    at[axis] = way[axis] > 0 ? block.box.hi[axis] : at[axis] + way[axis];
  at = storage.grid.original(at);
  return storage.env.box().contains(at) ? storage.env.find(at) : nullptr;
}

Migration::Migration(Storage& storage, const Routines& routines)
    : storage_(storage), tickets_(storage.env, "tickets", sizeof(Ticket), Layout::ragged),
      directory_(storage.env, "ticket directory", sizeof(Group), Layout::ragged),
      directory_plan_(storage.env), ticket_plan_(storage.env), particle_plan_(storage.env),
      on_device_(routines.device() ? std::make_unique<DeviceMigration>(storage, routines)
                                   : nullptr) {}

Migration::~Migration() = default;

void Migration::run(std::source_location site) {
  if (on_device_ && on_device_->device().computes_as_host()) return run_on_device(site);
  Env& env = storage_.env;
  declare_departure(env.begin(site));
  env.run([&](const Block& block) { depart(block); });

  await_arrivals();
  particle_plan_.build([&](const Block& block) { return particle_transfers(block); },
                       [&](Step& step) { step.reads(tickets_, ticket_plan_); });

  declare_arrival(env.begin(site));
  env.run([&](const Block& block) { arrive(block); });
}

void Migration::run_on_device(std::source_location site) {
  Env& env = storage_.env;
  dsl::Device& device = on_device_->device();
  bool has_departed = false;
  const auto finish_departure = [&](const Block& block) {
    if (!has_departed) return depart(block);
    std::ranges::copy(on_device_->directory(block),
                      directory_.resize(block, directions).as<Group>());
  };
  declare_departure(env.begin(site));
  device.during([&] { has_departed = on_device_->depart(tickets_); },
                [&] { env.run(finish_departure); });

  await_arrivals();
  const auto build_plan = [&] {
    particle_plan_.build([&](const Block& block) { return immigrant_transfers(block); },
                         [&](Step& step) { step.reads(tickets_, ticket_plan_); });
  };
  device.during([&] { on_device_->sort(tickets_, ticket_plan_, inboxes_); }, build_plan);

  const auto finish_arrival = [&](const Block& block) {
    if (!stays_empty(block)) write_buckets(block);
  };
  declare_arrival(env.begin(site));
  device.during([&] { on_device_->arrive(particle_plan_); }, [&] { env.run(finish_arrival); });
}

Inbox& Migration::inbox(const Block& block) { return inboxes_[storage_.env.index_of(block)]; }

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
    if (const Block* to = neighbour(storage_, block, way)) directory[way].to = to->id;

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
  if (!directory_plan_.is_current())
    directory_plan_.build([&](const Block& block) { return directory_transfers(block); });
  ticket_plan_.build([&](const Block& block) { return ticket_transfers(block); },
                     [&](Step& step) { step.reads(directory_, directory_plan_); });
}

std::vector<Transfer> Migration::directory_transfers(const Block& block) const {
  std::vector<Transfer> transfers;
  for (Index way = 0; way < directions; ++way)
    if (const Block* from = neighbour(storage_, block, way))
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
  const Slot total = inbox(block).total();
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

// Each lands at the place of its ticket.
std::vector<Transfer> Migration::immigrant_transfers(const Block& block) {
  if (!ticket_plan_.routes().is_remote(storage_.env.index_of(block))) return {};
  std::vector<Ticket> tickets(inbox(block).total());
  ticket_plan_.gather(block, tickets_, Window::of(tickets.data()), Sources::remote);
  std::vector<Transfer> transfers;
  Slot end = 0;
  for (const Group& group : inbox(block).groups) {
    const Slot first = std::exchange(end, end + group.tickets.count);
    if (storage_.env.block(group.from).is_valid()) continue;
    std::vector<Slot> picks(group.tickets.count);
    std::transform(tickets.begin() + first, tickets.begin() + end, picks.begin(),
                   std::mem_fn(&Ticket::slot));
    transfers.push_back(Transfer::list(group.from, std::move(picks), first));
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

bool Migration::stays_empty(const Block& block) {
  return inbox(block).bucket_starts.back() == 0 && storage_.anchor.elements(block).empty() &&
         storage_.count(block) == 0;
}

void Migration::arrive(const Block& block) {
  if (stays_empty(block)) return;
  const Slot count = inbox(block).bucket_starts.back();
  for (Column* column : storage_.columns) {
    const Window values = column->store.resize(block, count);
    particle_plan_.gather(block, column->store, values);
    if (column == &storage_.position)
      copy(values, storage_.anchor.resize(block, count), {count, 1, 1}, column->size());
  }
  write_buckets(block);
}

void Migration::write_buckets(const Block& block) {
  const Window buckets = storage_.buckets.overwrite(block);
  const Slot* start = inbox(block).bucket_starts.data();
  for_each_address({{}, block.box.shape()}, [&](Address at) {
    *buckets.as<Bucket>(at) = {block.id, {start[0], start[1] - start[0]}};
    ++start;
  });
}

} // namespace hpcweave::particle::detail
