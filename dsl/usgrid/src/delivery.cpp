#include <hpcweave/usgrid/detail/delivery.hpp>

#include "all_tasks.hpp"
#include "trim_heap.hpp"

#include <hpcweave/dsl/interim.hpp>

#include <numeric>

namespace hpcweave::usgrid::detail {
namespace {

/// Private targets are summed after every so many rows.
constexpr Id round_length = 256;
constexpr Id furthest = std::numeric_limits<std::uint16_t>::max();

struct Term {
  Id target, number, entry, row;
};

/// Those that the `members` in `block` add inside the set, in the order of their entries.
std::vector<Term> terms_of(const Links& links, const Members* members, const Block& block) {
  const Stretch whole = positions_of(block);
  const std::span<const Stretch> stretches =
      members ? members->stretches(block) : std::span(&whole, 1);
  if (stretches.empty()) return {};
  std::vector<Id> room;
  const BlockRows rows = links.rows(block).view(room);
  const std::span<const Id> numbers = links.readers()->numbers(block);
  std::vector<Term> terms;
  for (const Stretch stretch : stretches)
    for (Id row = stretch.begin - whole.begin; row < stretch.end - whole.begin; ++row)
      for (Id entry = rows.starts[row]; entry < rows.starts[row + 1]; ++entry)
        if (const Id target = rows.addresses[entry]; target >= 0)
          terms.push_back({target, numbers[row], entry, row});
  return terms;
}

/// The addresses that this task holds.
Stretch own_targets(const Links& links) {
  const Env& env = links.sources()->env();
  return {links.cuts()[env.firsts()[env.task().id]], links.cuts()[env.firsts()[env.task().id + 1]]};
}

/// For each of this task's targets, whether no other task adds to it, and at most one block.
std::vector<bool> find_private(const Links& links, const Members* members, Combine combine) {
  const Stretch own = own_targets(links);
  std::vector<bool> is_private(own.size(), true), is_claimed(own.size());
  std::vector<Id> foreign;
  for (const Block* block : links.readers()->env().owned()) {
    const std::vector<Term> terms = terms_of(links, members, *block);
    for (const Term& term : terms) {
      if (!own.contains(term.target))
        foreign.push_back(term.target);
      else if (is_claimed[term.target - own.begin])
        is_private[term.target - own.begin] = false;
    }
    for (const Term& term : terms)
      if (own.contains(term.target)) is_claimed[term.target - own.begin] = true;
  }
  for (const Id target : from_all_tasks(foreign, links.readers()->env().task(), combine))
    if (own.contains(target)) is_private[target - own.begin] = false;
  return is_private;
}

/// Schedules the `terms` of a block's private targets. Those that lie too far apart are `spilled`.
Schedule schedule_of(const Links& links, const PackedRows& rows, std::vector<Term> terms,
                     std::vector<Term>& spilled) {
  struct Sum {
    Schedule::Group group;
    Id offset;
    std::span<const Term> terms;

    auto kind() const {
      return std::tie(group.ready, group.holder, group.first_target, group.terms);
    }
  };
  const RowStarts starts = rows.starts();
  std::ranges::sort(
      terms, {}, [](const Term& term) { return std::tie(term.target, term.number, term.entry); });
  std::vector<Sum> sums;
  for (auto begin = terms.begin(), end = begin; begin != terms.end(); begin = end) {
    while (end != terms.end() && end->target == begin->target) ++end;
    const std::span<const Term> own(begin, end);
    const auto [first, last] = std::ranges::minmax(own, {}, &Term::entry);
    const Id ready = std::min(rows.size(), (last.row / round_length + 1) * round_length);
    if (starts[ready] - first.entry > furthest) {
      spilled.insert(spilled.end(), begin, end);
      continue;
    }
    const BlockId holder = links.holder(first.target).id;
    const Id place = first.target - links.cuts()[holder], offset = place % (furthest + 1);
    sums.push_back({{ready, holder, place - offset, 0, Id(own.size())}, offset, own});
  }
  std::ranges::stable_sort(sums, {}, &Sum::kind);

  Schedule schedule;
  schedule.offsets.reserve(sums.size() + terms.size());
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const Sum& sum = sums[i];
    if (i == 0 || sum.kind() != sums[i - 1].kind()) schedule.groups.push_back(sum.group);
    ++schedule.groups.back().size;
    schedule.offsets.push_back(sum.offset);
    for (const Term& term : sum.terms)
      schedule.offsets.push_back(starts[sum.group.ready] - term.entry);
  }
  return schedule;
}

} // namespace

/// A spilled term, ordered as it is added.
struct Delivery::Arrival {
  Id target, number;
  BlockId block;
  Id spill; ///< among those of the block

  auto operator<=>(const Arrival&) const = default;
};

Delivery::Delivery(const Links& links, const Members* members, bool in_place, Combine combine)
    : links_(links) {
  const Env& env = links.readers()->env();
  const Stretch own = own_targets(links);
  const std::vector<bool> is_private =
      in_place ? find_private(links, members, combine) : std::vector<bool>(own.size());

  std::vector<Arrival> staying, leaving;
  std::vector<Index> spill_counts;
  for (const Block* block : env.owned()) {
    std::vector<Term> kept, spilled;
    for (const Term& term : terms_of(links, members, *block))
      (own.contains(term.target) && is_private[term.target - own.begin] ? kept : spilled)
          .push_back(term);
    Schedule& schedule =
        schedules_.emplace_back(schedule_of(links, links.rows(*block), std::move(kept), spilled));
    std::ranges::sort(spilled, {}, &Term::entry);
    schedule.spilled.reserve(spilled.size());
    for (const Term& term : spilled) {
      (own.contains(term.target) ? staying : leaving)
          .push_back({term.target, term.number, block->id, Id(schedule.spilled.size())});
      schedule.spilled.push_back(term.entry);
    }
    spill_counts.push_back(std::ssize(spilled));
  }

  for (const Arrival& arrival : from_all_tasks(leaving, env.task(), combine))
    if (own.contains(arrival.target)) staying.push_back(arrival);
  std::vector<Id> spill_cuts{0};
  for (const Index count : from_all_tasks(spill_counts, env.task(), combine)) {
    if (spill_cuts.back() + count >= max_id)
      throw Error("a loop adds over ", max_id - 1, " terms through '", links.name(), "'");
    spill_cuts.push_back(Id(spill_cuts.back() + count));
  }
  link(std::move(staying), std::move(spill_cuts));
  trim_heap(members ? members->size() : links.readers()->size());
}

void Delivery::link(std::vector<Arrival> arrivals, std::vector<Id> spill_cuts) {
  std::ranges::sort(arrivals);
  arrivals_ = std::make_unique<Links>(links_.name() + " arrivals", links_.sources(),
                                      links_.readers(), std::move(spill_cuts));
  auto next = arrivals.begin();
  arrivals_->load([&](const Block& block) {
    std::vector<Id>&targets = targets_.emplace_back(), starts, addresses;
    for (; next != arrivals.end() && next->target < links_.cuts()[block.id + 1]; ++next) {
      const Id place = next->target - links_.cuts()[block.id];
      if (targets.empty() || targets.back() != place) {
        targets.push_back(place);
        starts.push_back(Id(addresses.size()));
      }
      addresses.push_back(arrivals_->cuts()[next->block] + next->spill);
    }
    starts.push_back(Id(addresses.size()));
    return Rows(std::move(starts), std::move(addresses));
  });
}

Store& Delivery::spills(int argument, std::size_t element_size) {
  std::shared_ptr<Store>& store = spills_[{argument, element_size}];
  if (store) return *store;
  Env& env = links_.readers()->env();
  store = dsl::transient_store(env, links_.name() + " increments", element_size);
  for (const Block* block : env.owned())
    store->load(*block, Bytes(schedule(*block).spilled.size() * element_size));
  return *store;
}

void* room_for_terms(std::size_t port, std::size_t bytes) {
  struct alignas(hpcweave::detail::cache_line) Line {
    std::array<std::byte, hpcweave::detail::cache_line> bytes;
  };
  thread_local std::vector<std::vector<Line>> of_ports;
  if (of_ports.size() <= port) of_ports.resize(port + 1);
  std::vector<Line>& lines = of_ports[port];
  lines.resize(std::max(lines.size(), bytes / sizeof(Line) + 1));
  return lines.data();
}

} // namespace hpcweave::usgrid::detail
