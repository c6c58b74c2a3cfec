#include <hpcweave/particle/detail/referrer.hpp>

namespace hpcweave::particle::detail {
namespace {

struct Referrers {
  std::vector<Referrer*> all; ///< in order of construction
};

std::vector<Referrer*>& referrers(Engine& engine) { return engine.env.attached<Referrers>().all; }

} // namespace

Referrer::Referrer(Engine& engine) : engine_(engine.shared_from_this()) {
  if (!engine.grid.has_pairs())
    throw Error("particles need a cutoff to have bonds or contacts, as in "
                "Particles<3>(box, {.cutoff = 2.5})");
  referrers(engine).push_back(this);
}

Referrer::~Referrer() { std::erase(referrers(*engine_), this); }

bool Referrer::any_in(Engine& engine) { return !referrers(engine).empty(); }

void Referrer::remove_marked(Engine& engine, Index count, std::source_location site) {
  if (count == 0) return;
  Store& ids = engine.storage.id.store;
  Collect<Id> marked;
  Step& step = engine.env.begin(site);
  step.assists();
  step.writes(ids);
  step.reduces(marked);
  engine.env.run([&](const Block& block) {
    for (Id& id : std::span(ids.modify(block).as<Id>(), engine.storage.count(block)))
      if (id < 0) marked.add(block, ~std::exchange(id, Storage::removed));
  });
  engine.recount(-count, site);

  std::vector<Id> gone = marked.value();
  std::ranges::sort(gone);
  for (Referrer* referrer : referrers(engine)) referrer->forget(gone, site);
}

} // namespace hpcweave::particle::detail
