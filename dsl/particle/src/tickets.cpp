#include <hpcweave/particle/detail/tickets.hpp>

namespace hpcweave::particle::detail {

const Block* neighbour(const Storage& storage, const Block& block, Index direction) {
  const Address way = compass.address_at(direction);
  Address at = block.box.lo;
  for (int axis = 0; axis < 3; ++axis)
    at[axis] = way[axis] > 0 ? block.box.hi[axis] : at[axis] + way[axis];
  at = storage.grid.original(at);
  return storage.env.box().contains(at) ? storage.env.find(at) : nullptr;
}

TicketOffice::TicketOffice(Storage& storage)
    : storage_(storage), tickets_(storage.env, "tickets", sizeof(Ticket), Layout::ragged),
      directory_(storage.env, "ticket directory", sizeof(Group), Layout::ragged),
      directory_plan_(storage.env), plan_(storage.env) {}

void TicketOffice::declare_issue(Step& step) {
  step.writes(tickets_);
  step.writes(directory_);
  step.reduces(far_groups_);
}

std::span<Ticket> TicketOffice::blank_tickets(const Block& block, Slot count) {
  return {tickets_.resize(block, count).as<Ticket>(), count};
}

void TicketOffice::issue(const Block& block, std::span<Ticket> tickets, Slot written,
                         Leaving leaving) {
  const std::span directory(directory_.resize(block, directions).as<Group>(), directions);
  std::ranges::fill(directory, Group{block.id, -1, {}});
  directory[staying] = {block.id, block.id, {0, written}};
  for (Index way = 0; way < directions && !leaving.empty(); ++way)
    if (const Block* to = neighbour(storage_, block, way)) directory[way].to = to->id;

  std::ranges::stable_sort(leaving, {}, &Leaving::value_type::first);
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
  std::ranges::fill(tickets.subspan(written), Ticket{});
  far_groups_.add(block, far);
}

void TicketOffice::set_directory(const Block& block, const std::array<Group, directions>& groups) {
  std::ranges::copy(groups, directory_.resize(block, directions).as<Group>());
}

void TicketOffice::await_arrivals() {
  inboxes_.assign(storage_.env.owned().size(), {});
  for (const Group& group : far_groups_.value())
    if (const Block& to = storage_.env.block(group.to); to.is_valid())
      inbox(to).groups.push_back(group);
  if (!directory_plan_.is_current())
    directory_plan_.build([&](const Block& block) { return directory_transfers(block); });
  plan_.build([&](const Block& block) { return ticket_transfers(block); },
              [&](Step& step) { step.reads(directory_, directory_plan_); });
}

std::vector<Transfer> TicketOffice::directory_transfers(const Block& block) const {
  std::vector<Transfer> transfers;
  for (Index way = 0; way < directions; ++way)
    if (const Block* from = neighbour(storage_, block, way))
      transfers.push_back(
          Transfer::box(from->id, Box::cell({directions - 1 - way, 0, 0}), {way, 0, 0}));
  return transfers;
}

std::vector<Transfer> TicketOffice::ticket_transfers(const Block& block) {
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

std::vector<Ticket> TicketOffice::collect(const Block& block, Sources which) {
  std::vector<Ticket> tickets(inbox(block).total());
  plan_.gather(block, tickets_, Window::of(tickets.data()), which);
  return tickets;
}

std::span<const Ticket> TicketOffice::issued(const Block& block) const {
  return {tickets_.current(block).as<Ticket>(), std::size_t(tickets_.elements(block).volume())};
}

} // namespace hpcweave::particle::detail
