/// Lists of any length that particles carry, such as their bonds or the states of their contacts.
///
/// A block keeps its particles' lists one after another in ragged Stores. A sort moves only each
/// particle's Claim, which is a column like any other. The lists stay behind until they are next
/// needed, and then the particle's new block fetches them.
#pragma once

#include <hpcweave/particle/detail/engine.hpp>

namespace hpcweave::particle::detail {

/// Where a particle was when the lists were last packed, and which items there are its own.
struct Claim {
  BlockId block = 0;
  Slot slot = 0;
  SlotRange items;
};

/// The lists that some claims name. They last until the step ends.
class Fetched {
public:
  /// Of the claim with that number.
  template <class Item> std::span<const Item> list(std::size_t number) const {
    const Claim& claim = claims_[number];
    if (claim.items.count == 0) return {};
    const std::byte* first = claim.block == block_ ? own_ + claim.items.first * item_size_
                                                   : &foreign_[places_[number] * item_size_];
    return {reinterpret_cast<const Item*>(first), claim.items.count * item_size_ / sizeof(Item)};
  }

private:
  friend class Baggage;

  std::span<const Claim> claims_;
  BlockId block_ = 0;
  std::size_t item_size_ = 0;
  const std::byte* own_ = nullptr;
  Bytes foreign_;
  std::vector<Slot> places_; ///< of the lists that are among the foreign items
};

class Baggage {
public:
  using ClaimsOf = std::function<std::span<const Claim>(const Block&)>;
  using Declare = std::function<void(Step&)>;
  using Pack = std::function<void(const Block&)>;

  /// Collective. Every list starts empty.
  Baggage(Engine& engine, std::string name, std::source_location site);

  /// Whether the particles have been sorted since the lists were packed.
  bool is_behind() const { return sorts_ != engine_.sorts(); }
  const std::string& name() const { return claims_.store.name(); }
  Column& column() { return claims_; }
  std::span<const Claim> claims(const Block& block) const;

  /// Collective. Takes a step in which `pack` fetches the lists of each block's particles from the
  /// `stores`, and writes new ones and their claims. It may also use what `declare` declares.
  void repack(std::source_location site, std::initializer_list<Store*> stores, const Pack& pack,
              const Declare& declare = nothing_more);
  /// Likewise, but it fetches the lists that `claims_of` names, which reads what is declared too.
  void repack_from(const ClaimsOf& claims_of, std::source_location site,
                   std::initializer_list<Store*> stores, const Pack& pack, const Declare& declare);
  /// Collective. Brings the lists in `store` to their particles, if they are behind.
  template <class Item> void catch_up(Store& store, std::source_location site) {
    if (is_behind()) repack(site, {&store}, [&](const Block& block) { bring<Item>(block, store); });
  }

  // For `pack`.

  Fetched fetch(const Block& block, const Store& store, std::span<const Claim> claims) const;
  /// Where to write the new claims of the block's particles.
  Claim* reissue(const Block& block);
  /// Gives each particle the items that `append(slot, items)` adds.
  template <class Item, class Append>
  void write(const Block& block, Store& store, const Append& append) {
    std::vector<Item> items;
    Claim* claims = reissue(block);
    for (Slot slot = 0, count = engine_.storage.count(block); slot < count; ++slot) {
      const Slot first = checked_slots(std::ssize(items));
      append(slot, items);
      claims[slot] = {block.id, slot, {first, Slot(items.size() - first)}};
    }
    const Window packed = store.resize(block, checked_slots(std::ssize(items)));
    std::ranges::copy(items, packed.as<Item>());
  }

private:
  template <class Item> void bring(const Block& block, Store& store) {
    const std::span<const Claim> old = claims(block);
    const Fetched fetched = fetch(block, store, old);
    Index total = 0;
    for (const Claim& claim : old) total += claim.items.count;
    const Window packed = store.resize(block, checked_slots(total));
    Claim* issued = reissue(block);
    Slot next = 0;
    for (Slot slot = 0; slot < old.size(); ++slot) {
      issued[slot] = {block.id, slot, {next, old[slot].items.count}};
      for (const Item& item : fetched.list<Item>(slot)) packed.as<Item>()[next++] = item;
    }
  }

  static void nothing_more(Step& /*step*/) {}
  void plan(const ClaimsOf& claims_of, const Declare& declare);
  void run(std::source_location site, std::initializer_list<Store*> stores, const Pack& pack,
           const Declare& declare);

  Engine& engine_;
  Column claims_;
  Plan plan_;
  Index sorts_ = -1;
};

} // namespace hpcweave::particle::detail
