#include <hpcweave/particle/detail/migration.hpp>

#include "device_migration.hpp"

#include <numeric>

namespace hpcweave::particle::detail {

Migration::Migration(Storage& storage, TicketOffice& office, const Routines& routines)
    : storage_(storage), office_(office), particle_plan_(storage.env),
      on_device_(routines.device() ? std::make_unique<DeviceMigration>(storage, routines)
                                   : nullptr) {}

Migration::~Migration() = default;

void Migration::run(std::source_location site) {
  if (on_device_ && on_device_->device().computes_as_host()) return run_on_device(site);
  Env& env = storage_.env;
  declare_departure(env.begin(site));
  env.run([&](const Block& block) { depart(block); });

  office_.await_arrivals();
  particle_plan_.build([&](const Block& block) { return particle_transfers(block); },
                       [&](Step& step) { office_.declare_collection(step); });

  declare_arrival(env.begin(site));
  env.run([&](const Block& block) { arrive(block); });
}

void Migration::run_on_device(std::source_location site) {
  Env& env = storage_.env;
  dsl::Device& device = on_device_->device();
  bool has_departed = false;
  const auto finish_departure = [&](const Block& block) {
    if (!has_departed) return depart(block);
    office_.set_directory(block, on_device_->directory(block));
  };
  declare_departure(env.begin(site));
  device.during([&] { has_departed = on_device_->depart(office_.tickets()); },
                [&] { env.run(finish_departure); });

  office_.await_arrivals();
  const auto build_plan = [&] {
    particle_plan_.build([&](const Block& block) { return immigrant_transfers(block); },
                         [&](Step& step) { office_.declare_collection(step); });
  };
  device.during([&] { on_device_->sort(office_.tickets(), office_.plan(), office_.inboxes()); },
                build_plan);

  const auto finish_arrival = [&](const Block& block) {
    if (!stays_empty(block)) write_buckets(block);
  };
  declare_arrival(env.begin(site));
  device.during([&] { on_device_->arrive(particle_plan_); }, [&] { env.run(finish_arrival); });
}

void Migration::declare_departure(Step& step) {
  step.writes(storage_.position.store);
  office_.declare_issue(step);
}

void Migration::depart(const Block& block) {
  const BucketGrid& grid = storage_.grid;
  const Slot count = storage_.count(block);
  const Id* ids = storage_.id.store.current(block).as<Id>();
  double* point = storage_.position.store.modify(block).as<double>();
  const std::span tickets = office_.blank_tickets(block, count);

  Slot written = 0;
  TicketOffice::Leaving leaving;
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
  office_.issue(block, tickets, written, std::move(leaving));
}

std::vector<Transfer> Migration::particle_transfers(const Block& block) {
  auto& [groups, starts] = inbox(block);
  const std::vector<Ticket> tickets = office_.collect(block);
  const auto total = Slot(tickets.size());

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
  if (!office_.plan().routes().is_remote(storage_.env.index_of(block))) return {};
  const std::vector<Ticket> tickets = office_.collect(block, Sources::remote);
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
