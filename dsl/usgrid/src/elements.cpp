#include <hpcweave/usgrid/detail/elements.hpp>

#include "trim_heap.hpp"

#include <hpcweave/dsl/elementwise.hpp>
#include <hpcweave/dsl/resumed.hpp>

#include <numeric>

namespace hpcweave::usgrid::detail {
namespace {

/// The tables of positions that have been filled since the last loop.
auto& held_tables() {
  // Never destroyed, since a global's destructor may run a loop.
  static auto* const tables = new std::vector<std::weak_ptr<std::vector<Id>>>;
  return *tables;
}

} // namespace

Elements::Elements(std::string name, Index size) : name_(std::move(name)), size_(Id(size)) {
  if (size < 0 || size >= max_id)
    throw Error("set '", name_, "' cannot have ", size, " elements; the limit is ", max_id - 1);
}

std::vector<Id> Elements::cuts() const {
  std::vector<Id> cuts{0};
  const Id length = block_length(size_);
  while (size_ - cuts.back() > length) cuts.push_back(cuts.back() + length);
  cuts.push_back(size_);
  return cuts;
}

Cuts Elements::env_cuts() const {
  const std::vector<Id> along = cuts();
  return {{{along.begin(), along.end()}, {0, 1}, {0, 1}}};
}

void Elements::adopt(const Order& order) {
  if (std::ssize(order) != size_) {
    Order as_numbered(size_);
    std::iota(as_numbered.begin(), as_numbered.end(), 0);
    return adopt(as_numbered);
  }
  env_->insert_joints();
  hold_table(inverse(order));
  if (dsl::began_in_version_1) own_positions_ = share_of(*table_, ".positions");
  numbers_ = share_of(order, ".ids");
  numbers_->boundary().add_arithmetic(Box::run(outside(max_id), 0), [](const Box& box, Window to) {
    std::iota(to.as<Id>(), to.as<Id>() + box.volume(), Id(box.lo.x));
  });
}

std::unique_ptr<Store> Elements::share_of(std::span<const Id> values,
                                          const std::string& suffix) const {
  auto store = std::make_unique<Store>(*env_, name_ + suffix, sizeof(Id));
  for (const Block* block : env_->owned())
    store->load(*block, std::as_bytes(values.subspan(block->box.lo.x, block->box.volume())));
  return store;
}

void Elements::hold_table(std::vector<Id> positions) const {
  *table_ = std::move(positions);
  lookups_ = 0;
  if (size_ > 0) held_tables().emplace_back(table_);
}

void Elements::drop_tables() {
  std::size_t dropped = 0;
  for (const auto& held : held_tables())
    if (const auto table = held.lock()) dropped += std::exchange(*table, {}).size();
  held_tables().clear();
  trim_heap(dropped);
}

void Elements::start_adding(std::source_location site, const Store& field) {
  damage_ = std::string(site.file_name()) + ':' + std::to_string(site.line()) +
            ": an exception from this kernel left '" + field.name() +
            "' partly written, since no woven unit has a handler; catch it in one";
}

void Elements::check_number(Index number) const {
  if (number < 0 || number >= size_)
    throw Error("set '", name_, "' has no element ", number, "; its ", size_, " count from 0");
}

std::span<const Id> Elements::numbers(const Block& block) const {
  return {numbers_->current(block).as<const Id>(), std::size_t(block.box.volume())};
}

void Members::load(std::span<const Id> numbers, std::span<const Id> positions) {
  std::vector<bool> is_member(set_->size());
  for (const Id number : numbers) {
    set_->check_number(number);
    is_member[positions[number]] = true;
  }
  size_ = Id(std::ranges::count(is_member, true));
  edition_ = dsl::new_edition();
  for (const Block* block : set_->env().owned()) {
    std::vector<Stretch> stretches;
    for (auto at = Id(block->box.lo.x); at < block->box.hi.x; ++at) {
      if (!is_member[at]) continue;
      if (stretches.empty() || stretches.back().end != at) stretches.push_back({at, at});
      ++stretches.back().end;
    }
    stretches_.load(*block, std::as_bytes(std::span(stretches)));
  }
}

std::span<const Stretch> Members::stretches(const Block& block) const {
  return {stretches_.current(block).as<const Stretch>(),
          std::size_t(stretches_.elements(block).volume())};
}

Bytes Members::flags(const Block& block) const {
  Bytes flags(block.box.volume());
  for (const Stretch stretch : stretches(block))
    std::fill_n(&flags[stretch.begin - block.box.lo.x], stretch.size(), std::byte{1});
  return flags;
}

std::vector<Id> Members::numbers_in(std::span<const Stretch> stretches,
                                    std::span<const Id> positions) const {
  std::vector<bool> is_member(set_->size());
  for (const auto [begin, end] : stretches)
    std::fill_n(is_member.begin() + begin, end - begin, true);
  std::vector<Id> numbers;
  for (Id number = 0; number < set_->size(); ++number)
    if (is_member[positions[number]]) numbers.push_back(number);
  return numbers;
}

} // namespace hpcweave::usgrid::detail
