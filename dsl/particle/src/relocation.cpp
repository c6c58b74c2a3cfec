#include <hpcweave/particle/detail/relocation.hpp>

#include "device_relocation.hpp"

#include <map>

namespace hpcweave::particle::detail {
namespace {

/// The tickets that leave one block. Nearly all go where the last in their direction went, which
/// spares them a search and a sort.
class Destinations {
public:
  Destinations(const Env& env, const Block& from) : env_(env), from_(from) {}

  std::vector<Ticket>& of(Address bucket) {
    Address way;
    for (int k = 0; k < 3; ++k)
      way[k] = Index{bucket[k] >= from_.box.hi[k]} - Index{bucket[k] < from_.box.lo[k]};
    auto& [box, tickets] = last_[compass.offset_of(way)];
    if (!box.contains(bucket)) {
      const Block& to = *env_.find(bucket);
      box = to.box;
      tickets = &tickets_[to.id];
    }
    return *tickets;
  }
  TicketOffice::Leaving in_order() const {
    TicketOffice::Leaving leaving;
    for (const auto& [to, tickets] : tickets_)
      for (const Ticket& ticket : tickets) leaving.emplace_back(to, ticket);
    return leaving;
  }

private:
  const Env& env_;
  const Block& from_;
  std::map<BlockId, std::vector<Ticket>> tickets_;
  std::array<std::pair<Box, std::vector<Ticket>*>, directions> last_{};
};

} // namespace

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
  Destinations destinations(storage_.env, block);
  std::vector<Ticket> removed;
  for (const auto& [id, slot, point] : leavers) {
    if (id == Storage::removed)
      removed.push_back({id, slot, 0});
    else if (const Address bucket = storage_.grid.bucket_of(point.data());
             !block.box.contains(bucket))
      destinations.of(bucket).push_back({id, slot, 0});
  }
  TicketOffice::Leaving leaving = destinations.in_order();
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
  // A device gathers into an array of its own, and places the values from there.
  if (on_device_) return transfers;
  for (Transfer& transfer : transfers) {
    const auto first = places.begin() + std::exchange(transfer.to.x, 0);
    transfer.places.assign(first, first + std::ssize(transfer.picks));
  }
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
  for (Column* column : storage_.columns) {
    const Window values = column->store.resize(block, count);
    std::memcpy(values.origin, column->store.current(block).origin, kept * column->size());
    plan_.gather(block, column->store, values);
  }
}

} // namespace hpcweave::particle::detail
