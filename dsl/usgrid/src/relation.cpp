#include <hpcweave/usgrid/detail/relation.hpp>

#include "all_tasks.hpp"

namespace hpcweave::usgrid::detail {
namespace {

/// The rows of `rows` that `numbers` names, with each entry that is inside replaced by its image.
Rows select(const Rows& rows, std::span<const Id> numbers, std::span<const Id> images) {
  constexpr std::size_t ahead = 128;
  Rows selected = rows.select(numbers);
  const std::span<Id> entries = selected.entries();
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (i + ahead < entries.size())
      __builtin_prefetch(images.data() + std::max(entries[i + ahead], 0));
    if (entries[i] >= 0) entries[i] = images[entries[i]];
  }
  return selected;
}

} // namespace

std::string name_of_map(const Elements& from, const Elements& to) {
  return from.name() + " -> " + to.name();
}

void check_rows(const Elements& from, const Elements& to, const Rows& rows) {
  if (rows.size() != from.size())
    throw Error("the map '", name_of_map(from, to), "' has ", rows.size(), " rows, but '",
                from.name(), "' has ", from.size(), " elements");
  for (Id row = 0; row < rows.size(); ++row)
    for (const Id entry : rows[row])
      if (entry >= to.size())
        throw Error("row ", row, " of the map '", name_of_map(from, to), "' names ", entry,
                    ", but '", to.name(), "' has ", to.size(), " elements, numbered from 0");
}

void Relation::load(const Rows& rows, std::span<const Id> to_positions) {
  forward_.load(
      [&](const Block& block) { return select(rows, from_->numbers(block), to_positions); },
      rows.arity());
  Id least = 0;
  for (const Id entry : rows.entries()) least = std::min(least, entry);
  outside_count_ = -Index{least};
  scatter_.follow_rows();
  forget_derived();
}

void Relation::forget_derived() {
  identity_ = std::make_shared<char>();
  paged_reads_.invalidate();
  scatter_.follow_entries();
  paths_.clear();
  matrices_.clear();
  leads_outside_.clear();
}

bool Relation::has_shape(const Rows& rows, const Rows& placed, std::span<const Id> from_positions) {
  for (Id row = 0; row < rows.size(); ++row)
    if (rows[row].size() != placed[from_positions[row]].size()) return false;
  return true;
}

Id Relation::own_arity(Id position) const {
  const Block& block = *from_->env().find({position, 0, 0});
  if (!block.is_valid()) return 0;
  const RowStarts starts = forward_.rows(block).starts();
  const auto row = Id(position - block.box.lo.x);
  return starts[row + 1] - starts[row];
}

void Relation::check_entry(Index number, Index k, Id arity) const {
  if (k < 0 || k >= arity)
    throw Error("row ", number, " of the map '", name_, "' has no entry ", k, "; its ", arity,
                " count from 0");
}

void Relation::set_entry(Id position, Id k, Id address) {
  forward_.set(position, k, address);
  outside_count_ = std::max(outside_count_, -Index{address});
  forget_derived();
}

Rows Relation::in_users_numbers(const Rows& placed, std::span<const Id> from_positions,
                                std::span<const Id> to_positions) {
  return select(placed, from_positions, inverse(to_positions));
}

std::unique_ptr<Links> Relation::compose(const Relation& second, const Rows& placed_second) const {
  auto links =
      std::make_unique<Links>(name_ + " -> " + second.to_->name(), from_, second.to_, Runs::ignore);
  links->load([&](const Block& block) {
    Rows rows;
    std::vector<Id> room;
    for (const Id middle : forward_.rows(block).view(room).addresses) {
      if (middle >= 0)
        rows.push_back(placed_second[middle]);
      else
        rows.push_back(std::vector<Id>(placed_second.arity(), middle));
    }
    return rows;
  });
  return links;
}

bool Relation::find_outside(const Members& members, Combine combine) const {
  std::vector<Id> room, found;
  for (const Block* block : from_->env().owned()) {
    if (members.stretches(*block).empty() || !found.empty()) continue;
    const BlockRows rows = forward_.rows(*block).view(room);
    const Id first = positions_of(*block).begin;
    for (const auto [begin, end] : members.stretches(*block))
      for (Id entry = rows.starts[begin - first]; entry < rows.starts[end - first]; ++entry)
        if (rows.addresses[entry] < 0) found = {entry};
  }
  return !from_all_tasks(found, from_->env().task(), combine).empty();
}

std::unique_ptr<Store> Relation::entry_store(const std::string& name,
                                             std::size_t element_size) const {
  auto store = std::make_unique<Store>(from_->env(), name, element_size, Layout::ragged);
  forward_.make_entries(*store);
  return store;
}

} // namespace hpcweave::usgrid::detail
