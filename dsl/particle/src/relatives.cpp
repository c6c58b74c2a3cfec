#include <hpcweave/particle/detail/periods.hpp>
#include <hpcweave/particle/detail/relatives.hpp>

namespace hpcweave::particle::detail {
namespace {

constexpr Id nameless = -1;

/// Keeps the shortest path to each relative from `first` on.
void keep_shortest(std::vector<Relative>& items, std::size_t first) {
  const auto begin = items.begin() + std::ptrdiff_t(first);
  std::ranges::sort(begin, items.end(), {}, [](const Relative& relative) {
    return std::pair(relative.id, relative.bonds);
  });
  items.erase(std::ranges::unique(begin, items.end(), {}, &Relative::id).begin(), items.end());
}

/// The slots to which each of a block's `count` particles is bonded.
std::vector<std::vector<Slot>> partners_in(const Links<2>& links, Slot count) {
  std::vector<std::vector<Slot>> partners(count);
  for (const auto* part : {&links.led, &links.joined})
    for (const Link<2>& link : *part)
      for (const int end : {0, 1})
        if (link.slots[end] < count) partners[link.slots[end]].push_back(link.slots[1 - end]);
  return partners;
}

} // namespace

Relatives::Relatives(Topology<2>& bonds, std::source_location site)
    : bonds_(bonds), baggage_(bonds.engine(), "relatives by " + bonds.name(), site),
      names_(bonds.engine().storage, "ids among " + bonds.name(), sizeof(Id), &nameless),
      lists_(bonds.engine().env, "lists of " + baggage_.name(), sizeof(Relative), Layout::ragged) {
  bonds.engine().initialise(names_, site);
}

void Relatives::update(int depth, std::source_location site) {
  const BucketGrid& grid = bonds_.engine().grid;
  if (const double period = narrowest_period(grid); period < 2 * grid.cutoff())
    throw Error(place(site), "the box is ", period,
                " wide, so two bonded particles could meet "
                "across both of its sides; make it at least two cutoffs wide");
  if (depth <= depth_ && changes_ == bonds_.changes())
    return baggage_.catch_up<Relative>(lists_, site);

  depth_ = std::max(depth_, depth);
  changes_ = bonds_.changes();
  bonds_.catch_up(site);
  start(site);
  for (int done = 1; done <= depth_; ++done) extend(done == depth_, site);
}

// A particle is no bonds away from itself.
void Relatives::start(std::source_location site) {
  const Storage& storage = bonds_.engine().storage;
  const auto pack = [&](const Block& block) {
    const Slot count = storage.count(block);
    const Id* ids = storage.id.store.current(block).as<Id>();
    std::copy_n(ids, count, names().resize(block, count).as<Id>());
    baggage_.write<Relative>(block, lists_,
                             [&](Slot slot, auto& items) { items.push_back({ids[slot], 0}); });
  };
  baggage_.repack(site, {&lists_}, pack, [&](Step& step) { step.writes(names()); });
}

void Relatives::extend(bool is_last, std::source_location site) {
  const Storage& storage = bonds_.engine().storage;
  const dsl::Pattern::Read read{claims(), 0, true};
  const auto claims_of = [&](const Block& block) {
    if (storage.count(block) == 0) return std::span<const Claim>();
    dsl::Port port;
    bonds_.gather(block, read, port);
    return std::span(port.in.as<const Claim>(), bonds_.length(block));
  };
  const auto pack = [&](const Block& block) {
    const Fetched old = baggage_.fetch(block, lists_, claims_of(block));
    const auto partners = partners_in(bonds_.links(block), storage.count(block));
    baggage_.write<Relative>(block, lists_, [&](Slot slot, std::vector<Relative>& items) {
      const std::size_t first = items.size();
      std::ranges::copy(old.list<Relative>(slot), std::back_inserter(items));
      for (const Slot partner : partners[slot])
        for (const auto [id, bonds] : old.list<Relative>(partner)) items.push_back({id, bonds + 1});
      keep_shortest(items, first);
      if (is_last)
        items.erase(std::ranges::find(items.begin() + std::ptrdiff_t(first), items.end(), 0,
                                      &Relative::bonds));
    });
  };
  bonds_.prepare(site);
  baggage_.repack_from(claims_of, site, {&lists_}, pack,
                       [&](Step& step) { bonds_.declare(step, read); });
}

} // namespace hpcweave::particle::detail
