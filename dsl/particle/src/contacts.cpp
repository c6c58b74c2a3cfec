#include <hpcweave/particle/detail/contacts.hpp>
#include <hpcweave/particle/detail/periods.hpp>

namespace hpcweave::particle::detail {
namespace {

constexpr Id no_key = -1;

} // namespace

Contacts::Contacts(Engine& engine, const std::string& name, Format format, ByteView initial,
                   std::source_location site)
    : Referrer(engine), format_(format), initial_(initial.begin(), initial.end()),
      baggage_(engine, name, site),
      others_(engine.env, "slots of " + name, sizeof(NeighbourList::Row), Layout::ragged),
      keys_(engine.env, "keys of " + name, sizeof(Keys), Layout::ragged),
      states_(engine.env, "states of " + name, initial.size(), Layout::ragged) {}

void Contacts::forget(std::span<const Id> ids, std::source_location /*site*/) {
  std::ranges::inplace_merge(removed_, removed_.insert(removed_.end(), ids.begin(), ids.end()));
}

void Contacts::catch_up(std::source_location site) {
  Engine& engine = this->engine();
  engine.check_usable();
  if (!baggage_.is_behind()) return;
  // No list may then hold two images of a particle, even though it errs a little to the long side.
  constexpr double margin = 1.01;
  const double least = 2 * margin * (engine.grid.cutoff() + engine.grid.skin());
  if (const double period = narrowest_period(engine.grid); period < least)
    throw Error(place(site), "the box is ", period, " wide, so two particles could share '",
                baggage_.name(), "' across both of its sides; make it at least ", least,
                " wide, or the skin thinner");

  engine.neighbours.prepare(site);
  const auto declare = [&](Step& step) {
    engine.neighbours.declare(step, {engine.storage.id.store, 0, true});
    step.writes(others_);
  };
  baggage_.repack(site, {&keys_, &states_}, [&](const Block& block) { rematch(block); }, declare);
  removed_.clear();
}

std::vector<Id> Contacts::keys_of(const Surroundings& around, const Id* ids) const {
  const BucketGrid& grid = engine().grid;
  std::vector<Id> keys(ids, ids + around.first_wall);
  for (std::size_t i = 0; i < around.wall_points.size(); i += grid.dimensions())
    keys.push_back(no_key - 1 - grid.wall_number(&around.wall_points[i]));
  keys.push_back(no_key);
  return keys;
}

void Contacts::rematch(const Block& block) {
  Engine& engine = this->engine();
  const std::span<const Claim> old = baggage_.claims(block);
  const Slot count = Slot(old.size());
  Claim* claims = baggage_.reissue(block);
  if (count == 0) {
    for (Store* store : {&others_, &keys_, &states_}) store->resize(block, 0);
    return;
  }
  dsl::Port ids;
  engine.neighbours.gather(block, {engine.storage.id.store, 0, true}, ids);
  const auto& around = *static_cast<const Surroundings*>(ids.table);
  const std::vector<Id> key_of = keys_of(around, ids.in.as<Id>());

  Slot total = 0;
  for (Slot slot = 0; slot < count; ++slot) {
    const Slot length = Slot(around.list.rows(slot / lanes).size());
    if (slot % lanes == 0) total = checked_slots(Index{total} + length);
    claims[slot] = {block.id, slot, {total - length, length}};
  }
  auto* others = others_.resize(block, total).as<NeighbourList::Row>();
  Keys* keys = keys_.resize(block, total).as<Keys>();
  std::byte* states = states_.resize(block, total).origin;
  const Fetched old_keys = baggage_.fetch(block, keys_, old);
  const Fetched old_states = baggage_.fetch(block, states_, old);

  for (Slot slot = 0; slot < count; ++slot) {
    const auto [first, length] = claims[slot].items;
    if (slot % lanes == 0) {
      std::ranges::copy(around.list.rows(slot / lanes), others + first);
      for (Slot row = first; row < first + length; ++row) {
        std::ranges::transform(others[row], keys[row].begin(), [&](Slot s) { return key_of[s]; });
        std::ranges::copy(initial_, states + row * initial_.size());
      }
    }
    inherit(old_keys.list<Keys>(slot), old_states.list<std::byte>(slot).data(),
            int(old[slot].slot % lanes), {keys + first, length}, states + first * initial_.size(),
            int(slot % lanes));
  }
}

void Contacts::inherit(std::span<const Keys> old_keys, const std::byte* old_states, int old_lane,
                       std::span<const Keys> keys, std::byte* states, int lane) const {
  const auto [word_size, words] = format_;
  const auto offset = [&](std::size_t row, std::size_t word, int in_lane) {
    return row * initial_.size() + (word * lanes + in_lane) * word_size;
  };
  // Most neighbours come in the order that they had, so each search starts after the last find.
  std::size_t next = 0;
  for (std::size_t from = 0; from < old_keys.size(); ++from) {
    const Id key = old_keys[from][old_lane];
    if (key == no_key || std::ranges::binary_search(removed_, key)) continue;
    for (std::size_t left = keys.size(); left > 0; --left) {
      const std::size_t to = std::exchange(next, next + 1 < keys.size() ? next + 1 : 0);
      if (keys[to][lane] != key) continue;
      for (std::size_t word = 0; word < words; ++word)
        std::memcpy(states + offset(to, word, lane), old_states + offset(from, word, old_lane),
                    word_size);
      break;
    }
  }
}

} // namespace hpcweave::particle::detail
