#include <hpcweave/particle/detail/relocation.hpp>

#include "device_relocation.hpp"

namespace hpcweave::particle::detail {

Relocation::Relocation(Storage& storage, TicketOffice& office, const Routines& routines)
    : storage_(storage), office_(office), plan_(storage.env),
      on_device_(routines.device() ? std::make_unique<DeviceRelocation>(storage, routines)
                                   : nullptr) {}

Relocation::~Relocation() = default;

// A device only compares and copies, so the floating-point mode does not matter to it.
void Relocation::run(std::source_location site) {
  Env& env = storage_.env;
  office_.declare_issue(env.begin(site));
  if (on_device_) {
    const auto issue = [&](const Block& block) {
      issue_tickets(block, on_device_->leavers(block));
    };
    on_device_->device().during([&] { on_device_->find_leavers(); }, [&] { env.run(issue); });
  } else {
    env.run([&](const Block& block) { issue_tickets(block, find_leavers(block)); });
  }

  office_.await_arrivals();
  turnovers_.assign(env.owned().size(), {});
  plan_.build([&](const Block& block) { return transfers(block); },
              [&](Step& step) { office_.declare_collection(step); });

  declare_arrival(env.begin(site));
  if (on_device_)
    on_device_->device().during([&] { on_device_->arrive(plan_, turnovers_); },
                                [&] { env.run([](const Block& /*block*/) {}); });
  else
    env.run([&](const Block& block) { arrive(block); });
}

std::vector<Leaver> Relocation::find_leavers(const Block& block) const {
  const Id* ids = storage_.id.store.current(block).as<Id>();
  std::vector<Leaver> leavers;
  in_dimensions(storage_.grid.dimensions(), [&]<int D>() {
    const Pen pen = Pen::tight(storage_.grid, block.box);
    const Vec<D>* points = storage_.position.store.current(block).as<Vec<D>>();
    for (Slot slot = 0, count = storage_.count(block); slot < count; ++slot) {
      if (pen.holds(points[slot]) && ids[slot] != Storage::removed) continue;
      std::ranges::copy(points[slot], leavers.emplace_back(ids[slot], slot).point.begin());
    }
  });
  return leavers;
}

// The tickets of removed particles come last, and are in no group.
void Relocation::issue_tickets(const Block& block, std::span<const Leaver> leavers) {
  TicketOffice::Leaving leaving;
  std::vector<Ticket> removed;
  for (const auto& [id, slot, point] : leavers) {
    if (id == Storage::removed)
      removed.push_back({id, slot, 0});
    else if (const Address bucket = storage_.grid.bucket_of(point.data());
             !block.box.contains(bucket))
      leaving.emplace_back(storage_.env.find(bucket, &block)->id, Ticket{id, slot, 0});
  }
  const std::span tickets = office_.blank_tickets(block, Slot(leaving.size() + removed.size()));
  office_.issue(block, tickets, 0, std::move(leaving));
  std::ranges::copy(removed, tickets.last(removed.size()).begin());
}

std::vector<Transfer> Relocation::transfers(const Block& block) {
  const std::vector<Ticket> arriving = office_.collect(block);
  const std::span<const Ticket> leaving = office_.issued(block);
  const Slot before = storage_.count(block);
  auto& [kept, count, places] = turnover(block);
  count = checked_slots(before + std::ssize(arriving) - std::ssize(leaving));
  kept = std::min(before, count);

  std::vector<bool> has_left(before - kept); // of the slots that are given up
  for (const Ticket& ticket : leaving)
    if (ticket.slot < kept)
      places.push_back(ticket.slot);
    else
      has_left[ticket.slot - kept] = true;
  for (Slot slot = kept; slot < count; ++slot) places.push_back(slot);

  std::vector<Transfer> transfers;
  Index gathered = 0;
  for (const TicketGroup& group : office_.inbox(block).groups) {
    std::vector<Slot>& picks =
        transfers.emplace_back(Transfer::list(group.from, {}, gathered)).picks;
    while (picks.size() < group.tickets.count) picks.push_back(arriving[gathered++].slot);
  }
  std::vector<Slot>& own = transfers.emplace_back(Transfer::list(block.id, {}, gathered)).picks;
  for (Slot slot = kept; slot < before; ++slot)
    if (!has_left[slot - kept]) own.push_back(slot);
  return transfers;
}

void Relocation::declare_arrival(Step& step) {
  for (Column* column : storage_.columns) {
    step.reads(column->store, plan_);
    step.writes(column->store);
  }
}

void Relocation::arrive(const Block& block) {
  const auto& [kept, count, places] = turnover(block);
  if (places.empty() && count == storage_.count(block)) return;
  Bytes gathered;
  for (Column* column : storage_.columns) {
    const std::size_t size = column->size();
    gathered.resize(places.size() * size);
    plan_.gather(block, column->store, Window::dense(gathered.data(), size));
    std::byte* values = column->store.resize(block, count).origin;
    std::memcpy(values, column->store.current(block).origin, kept * size);
    for (std::size_t i = 0; i < places.size(); ++i)
      std::memcpy(values + places[i] * size, &gathered[i * size], size);
  }
}

} // namespace hpcweave::particle::detail
