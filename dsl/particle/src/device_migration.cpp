#include "device_migration.hpp"

#include <numeric>

namespace hpcweave::particle::detail {
namespace {

std::vector<dsl::Gathering> gatherings_of(const Plan& plan, const Env& env) {
  std::vector<dsl::Gathering> gatherings;
  gatherings.reserve(env.owned().size());
  for (const Block* block : env.owned()) gatherings.push_back({&plan, plan.length(*block)});
  return gatherings;
}

} // namespace

void DeviceMigration::find_destinations() {
  if (std::exchange(epoch_, storage_.env.epoch()) == storage_.env.epoch()) return;
  neighbours_.clear();
  std::vector<Box> boxes;
  for (const Block* block : storage_.env.owned())
    for (Index way = 0; way < directions; ++way) {
      const Block* to = neighbour(storage_, *block, way);
      neighbours_.push_back(to ? to->id : -1);
      boxes.push_back(to ? to->box : Box{});
    }
  destinations_.hold(boxes);
}

bool DeviceMigration::depart(Store& tickets) {
  find_destinations();
  const std::vector<Index> sizes = storage_.counts();
  const auto ids = device_.current<Id>(storage_.id.store);
  const auto positions = device_.modify<double>(storage_.position.store);
  std::vector<Departures::Origin> origins(sizes.size());
  Index total = 0;
  for (std::size_t block = 0; block < sizes.size(); total += sizes[block++])
    origins[block] = {ids[block], positions[block], {}, total};
  routines_.find_routes(
      {{origins_.hold(origins), routes_.reserve(total), counts_.zeros(sizes.size() * ways)},
       storage_.grid.locator(),
       destinations_.array()},
      sizes);

  way_starts_ = counts_.values();
  for (auto starts = way_starts_.begin(); starts != way_starts_.end(); starts += ways) {
    if (starts[far_way] > 0) return false;
    std::exclusive_scan(starts, starts + ways, starts, Slot{0});
  }
  const auto issued = device_.resize<Ticket>(tickets, sizes);
  for (std::size_t block = 0; block < sizes.size(); ++block) origins[block].tickets = issued[block];
  routines_.issue_tickets({{origins_.hold(origins), routes_.array(), counts_.hold(way_starts_)}},
                          sizes);
  return true;
}

std::array<TicketGroup, directions> DeviceMigration::directory(const Block& block) const {
  const std::size_t index = storage_.env.index_of(block);
  const Slot* starts = &way_starts_[index * ways];
  std::array<TicketGroup, directions> groups;
  for (Index way = 0; way < directions; ++way)
    groups[way] = {block.id,
                   neighbours_[index * directions + way],
                   {starts[way], starts[way + 1] - starts[way]}};
  return groups;
}

Sorting DeviceMigration::prepare_sort(Store& tickets, const Plan& plan,
                                      std::span<const Inbox> inboxes) {
  const Env& env = storage_.env;
  const auto gathered = device_.gather<Ticket>(tickets, gatherings_of(plan, env));
  std::vector<Sorting::Inbox> records;
  std::vector<Sorting::Group> groups;
  totals_.clear();
  Index total = 0, buckets = 0;
  for (std::size_t block = 0; block < inboxes.size(); ++block) {
    records.push_back({gathered[block], total, buckets, std::ssize(groups)});
    Slot end = 0;
    for (const TicketGroup& group : inboxes[block].groups) {
      const Block& from = env.block(group.from);
      const std::size_t array = from.is_valid() ? env.index_of(from) : inboxes.size() + block;
      groups.push_back({end += group.tickets.count, std::uint32_t(array), !from.is_valid()});
    }
    total += totals_.emplace_back(end);
    if (end > 0) buckets += env.owned()[block]->box.volume() + 1;
  }
  return {inboxes_.hold(records), groups_.hold(groups), starts_.zeros(buckets),
          ranks_.reserve(total),  ids_.reserve(total),  sources_.reserve(total)};
}

void DeviceMigration::sort(Store& tickets, const Plan& plan, std::span<Inbox> inboxes) {
  const Sorting sorting = prepare_sort(tickets, plan, inboxes);
  routines_.count_buckets({sorting}, totals_);

  std::vector<Slot> starts = starts_.values();
  auto next = starts.begin();
  for (std::size_t block = 0; block < inboxes.size(); ++block) {
    std::vector<Slot>& own = inboxes[block].bucket_starts;
    own.assign(storage_.env.owned()[block]->box.volume() + 1, 0);
    if (totals_[block] == 0) continue;
    std::partial_sum(next, next + std::ssize(own), own.begin());
    next = std::ranges::copy(own, next).out;
  }
  starts_.hold(starts);
  routines_.fill_buckets({sorting}, totals_);
  routines_.order_buckets({sorting}, totals_);
}

void DeviceMigration::arrive(const Plan& immigrants) {
  for (Column* column : storage_.columns) {
    const auto gathered =
        device_.gather<std::byte>(column->store, gatherings_of(immigrants, storage_.env));
    auto arrays = device_.current<std::byte>(column->store);
    arrays.insert(arrays.end(), gathered.begin(), gathered.end());
    from_.hold(arrays);
    const auto move_to = [&](Store& store) {
      routines_.move_values({inboxes_.array(), sources_.array(), from_.array(),
                             to_.hold(device_.resize<std::byte>(store, totals_)),
                             Index(column->size())},
                            totals_);
    };
    move_to(column->store);
    if (column == &storage_.position) move_to(storage_.anchor);
  }
}

} // namespace hpcweave::particle::detail
