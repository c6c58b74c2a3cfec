#include <hpcweave/particle/detail/baggage.hpp>

#include "run_list.hpp"

namespace hpcweave::particle::detail {
namespace {

/// A block reads the lists that it holds itself where they lie.
bool is_foreign(const Claim& claim, const Block& block) {
  return claim.items.count > 0 && claim.block != block.id;
}

std::vector<Transfer> transfers_for(std::span<const Claim> claims, const Block& block) {
  RunList runs;
  Slot next = 0;
  for (const Claim& claim : claims) {
    if (!is_foreign(claim, block)) continue;
    runs.add(claim.block, claim.items, next);
    next = checked_slots(Index{next} + claim.items.count);
  }
  return runs.finish();
}

} // namespace

Baggage::Baggage(Engine& engine, std::string name, std::source_location site)
    : engine_(engine), claims_(engine.storage, std::move(name), sizeof(Claim)), plan_(engine.env) {
  engine.initialise(claims_, site);
}

std::span<const Claim> Baggage::claims(const Block& block) const {
  return {claims_.store.current(block).as<Claim>(), engine_.storage.count(block)};
}

void Baggage::repack(std::source_location site, std::initializer_list<Store*> stores,
                     const Pack& pack, const Declare& declare) {
  plan([this](const Block& block) { return claims(block); }, nothing_more);
  run(site, stores, pack, declare);
}

void Baggage::repack_from(const ClaimsOf& claims_of, std::source_location site,
                          std::initializer_list<Store*> stores, const Pack& pack,
                          const Declare& declare) {
  plan(claims_of, declare);
  run(site, stores, pack, declare);
}

void Baggage::plan(const ClaimsOf& claims_of, const Declare& declare) {
  plan_.build([&](const Block& block) { return transfers_for(claims_of(block), block); }, declare);
}

void Baggage::run(std::source_location site, std::initializer_list<Store*> stores, const Pack& pack,
                  const Declare& declare) {
  Step& step = engine_.env.begin(site);
  step.assists();
  declare(step);
  step.writes(claims_.store);
  for (Store* store : stores) {
    step.reads(*store, plan_);
    step.writes(*store);
  }
  engine_.env.run(pack);
  sorts_ = engine_.sorts();
}

Fetched Baggage::fetch(const Block& block, const Store& store,
                       std::span<const Claim> claims) const {
  Fetched fetched;
  fetched.claims_ = claims;
  fetched.block_ = block.id;
  fetched.item_size_ = store.element_size();
  fetched.own_ = store.current(block).origin;
  fetched.foreign_.resize(plan_.length(block) * store.element_size());
  plan_.gather(block, store, Window::dense(fetched.foreign_.data(), store.element_size()));

  fetched.places_.resize(claims.size());
  Slot next = 0;
  for (std::size_t i = 0; i < claims.size(); ++i) {
    fetched.places_[i] = next;
    next += claims[i].block != block.id ? claims[i].items.count : 0;
  }
  return fetched;
}

Claim* Baggage::reissue(const Block& block) {
  return claims_.store.resize(block, engine_.storage.count(block)).as<Claim>();
}

} // namespace hpcweave::particle::detail
