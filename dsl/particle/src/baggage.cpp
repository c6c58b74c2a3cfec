#include <hpcweave/particle/detail/baggage.hpp>

namespace hpcweave::particle::detail {
namespace {

/// A block reads the lists that it holds itself where they lie.
bool is_foreign(const Claim& claim, const Block& block) {
  return claim.items.count > 0 && claim.block != block.id;
}

std::vector<Transfer> transfers_for(std::span<const Claim> claims, const Block& block) {
  std::vector<Transfer> transfers;
  Index next = 0;
  for (const Claim& claim : claims) {
    if (!is_foreign(claim, block)) continue;
    const auto [first, count] = claim.items;
    transfers.push_back(Transfer::box(claim.block, Box::run(first, first + count), {next, 0, 0}));
    next += count;
  }
  return transfers;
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

void Baggage::catch_up(Store& store, std::source_location site) {
  if (!is_behind()) return;
  repack(site, {&store}, [&](const Block& block) {
    const std::span<const Claim> old = claims(block);
    const Fetched fetched = fetch(block, store, old);
    Claim* issued = reissue(block);
    Slot total = 0;
    for (Slot slot = 0; slot < old.size(); ++slot) {
      issued[slot] = {block.id, slot, {total, old[slot].items.count}};
      total = checked_slots(Index{total} + old[slot].items.count);
    }
    std::byte* next = store.resize(block, total).origin;
    for (const ByteView list : fetched.lists_) next = std::ranges::copy(list, next).out;
  });
}

Fetched Baggage::fetch(const Block& block, const Store& store,
                       std::span<const Claim> claims) const {
  const std::size_t size = store.element_size();
  Fetched fetched;
  fetched.foreign_.resize(plan_.length(block) * size);
  plan_.gather(block, store, Window::dense(fetched.foreign_.data(), size));

  const std::byte *own = store.current(block).origin, *next = fetched.foreign_.data();
  fetched.lists_.resize(claims.size());
  for (std::size_t i = 0; i < claims.size(); ++i) {
    const std::size_t bytes = claims[i].items.count * size;
    if (is_foreign(claims[i], block))
      fetched.lists_[i] = {std::exchange(next, next + bytes), bytes};
    else if (bytes > 0)
      fetched.lists_[i] = {own + claims[i].items.first * size, bytes};
  }
  return fetched;
}

Claim* Baggage::reissue(const Block& block) {
  return claims_.store.resize(block, engine_.storage.count(block)).as<Claim>();
}

} // namespace hpcweave::particle::detail
