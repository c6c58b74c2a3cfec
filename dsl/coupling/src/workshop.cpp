#include <hpcweave/coupling/detail/workshop.hpp>

namespace hpcweave::coupling::detail {
namespace {

/// The one that `fits`, which is made from `arguments` if need be.
template <class Kept> Kept& recall(std::list<Kept>& kept, const auto& fits, auto&... arguments) {
  constexpr std::size_t most_kept = 64;
  if (const auto found = std::ranges::find_if(kept, fits); found != kept.end()) {
    kept.splice(kept.begin(), kept, found);
    return *found;
  }
  if (kept.size() == most_kept) kept.pop_back();
  return kept.emplace_front(arguments...);
}

void check_sides(const Sheets& sheets, const FieldState& field, std::source_location site) {
  for (int side = 0; side < 6; ++side) {
    const int axis = side / 2;
    const auto reaches_beyond = [&](const SheetAxis& sheet) {
      return side % 2 == 0 ? sheet.start < 0
                           : sheet.start + sheet.size > field.store().domain().hi[axis];
    };
    if (field.rule(side).kind == dsl::SideRule::Kind::none &&
        std::ranges::any_of(sheets.along(axis), reaches_beyond))
      throw error_at(site, "particles near the ", dsl::side_name(side), " side read field '",
                     field.store().name(),
                     "' beyond it, where it has no condition; give it one, such as neumann()");
  }
}

} // namespace

Reading::Reading(Env& particles, FieldState& field, Sheets layout)
    : sheets(std::move(layout)),
      cutouts(particles, field, sheets.shape(),
              [this](const Block& block) { return sheets.box_of(block); }) {}

dsl::BlockTable Reading::table() const {
  return {edition,
          [this](const Block& block) { return dsl::bytes_of(std::vector{sheets.of(block)}); }};
}

Reading& Workshop::reading(Engine& engine, FieldState& field, Shape shape,
                           std::source_location site) {
  const Sheets sheets(engine, field, shape, site);
  check_sides(sheets, field, site);
  const auto fits = [&](const Reading& kept) {
    return kept.cutouts.are_of(field) && kept.sheets == sheets;
  };
  return recall(readings_, fits, engine.env, field, sheets);
}

Folding& Workshop::folding(Engine& engine, FieldState& field, Shape shape,
                           std::source_location site) {
  const Sheets sheets(engine, field, shape, site);
  const Folding::Target target(field);
  const auto fits = [&](const Folding& kept) {
    return kept.target() == target && kept.sheets() == sheets;
  };
  // Whether an address is used again differs between ranks, which must all keep the same plans.
  std::erase_if(foldings_, std::mem_fn(&Folding::has_outlived_its_grid));
  return recall(foldings_, fits, engine, sheets, field);
}

Column& Workshop::amounts(Engine& engine, int number, std::size_t size, std::source_location site) {
  const std::string name =
      "deposits of " + std::to_string(size) + " bytes by argument " + std::to_string(number + 1);
  const auto [entry, is_new] = amounts_.try_emplace({number, size}, engine.storage, name, size);
  if (is_new) engine.initialise(entry->second, site);
  return entry->second;
}

Store& Workshop::sums(Engine& engine, const Sheets& sheets, std::size_t size,
                      std::source_location site) {
  Sums& sums = sums_[size];
  if (!sums.store)
    sums.store = std::make_unique<Store>(
        engine.env, "sums of deposits of " + std::to_string(size) + " bytes", size, Layout::ragged);
  const Index room = Box{{}, sheets.shape()}.volume();
  if (room <= sums.room) return *sums.store;
  Step& step = engine.env.begin(site);
  step.assists();
  step.writes(*sums.store);
  engine.env.run([&](const Block& block) {
    std::memset(sums.store->resize(block, room).origin, 0, room * size);
  });
  sums.room = room;
  return *sums.store;
}

} // namespace hpcweave::coupling::detail
