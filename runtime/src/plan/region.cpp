#include <hpcweave/dsl/store_memory.hpp>
#include <hpcweave/region.hpp>

namespace hpcweave {
namespace {

struct Resolver {
  const detail::StoreMemory& store;
  std::vector<Transfer>& transfers;
  Patches& patches;

  /// `landing` sends an address of `box` to its place in the window.
  void resolve(const Box& box, const Mapping& landing) const {
    const Box inside = box & store.domain();
    for (const Block* block : store.partition().overlapping(inside)) {
      const Box part = block->box & inside;
      transfers.push_back(Transfer::box(block->id, part.shifted(Address{} - block->box.lo),
                                        landing(part.lo), landing.direction));
    }
    for (const Box& outside : box.without(store.domain())) resolve_outside(outside, landing, 0);
  }

  void resolve_outside(const Box& box, const Mapping& landing, std::size_t index) const {
    if (index == store.boundary().blocks().size()) return;
    const VirtualBlock& block = store.boundary().blocks()[index];
    if (const Box part = box & block.box; !part.empty()) {
      if (block.kind == BlockKind::reference) {
        const Address direction = landing.direction * block.mapping.direction;
        resolve(block.mapping(part), {landing.shift - direction * block.mapping.shift, direction});
      }
      if (block.function) patches.add({index, part, landing(part.lo), landing.direction});
    }
    for (const Box& rest : box.without(block.box)) resolve_outside(rest, landing, index + 1);
  }
};

} // namespace

void Patches::apply(const Boundary& boundary, Window window) const {
  for (const Patch& patch : patches_)
    boundary.blocks()[patch.block].function(patch.box, window.from(patch.to, patch.direction));
}

void resolve(const detail::StoreMemory& store, const Box& box, Address origin,
             std::vector<Transfer>& transfers, Patches& patches) {
  Resolver{store, transfers, patches}.resolve(box, {Address{} - origin, ones});
}

} // namespace hpcweave
