#include "shares.hpp"

#include <hpcweave/detail/cache.hpp>

#include <map>
#include <thread>
#include <utility>

namespace hpcweave::tile {
namespace {

BlockId first_id(const Share& share) { return share.first->id; }

} // namespace

std::vector<Share> joined(std::vector<Share> shares) {
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::stable_sort(shares, {}, [&](const Share& share) { return share.box.lo[axis]; });
    std::vector<Share> longer;
    for (const Share& next : shares) {
      const auto before = std::ranges::find_if(longer, [&](Share share) {
        share.box.lo[axis] = std::exchange(share.box.hi[axis], next.box.hi[axis]);
        return share.box == next.box;
      });
      if (before == longer.end())
        longer.push_back(next);
      else
        before->box.hi = next.box.hi;
    }
    shares = std::move(longer);
  }
  return shares;
}

const Shares& Shares::of(dsl::Lattice& grid) {
  auto& shares = grid.env.attached<Shares>();
  if (shares.epoch_ != grid.env.epoch()) {
    shares.find(grid.env);
    shares.agree(grid.env);
    shares.epoch_ = grid.env.epoch();
  }
  return shares;
}

const Share* Shares::led_by(const Block& block) const {
  const auto found = std::ranges::lower_bound(shares_, block.id, {}, first_id);
  return found != shares_.end() && found->first == &block ? &*found : nullptr;
}

// If threads later get other blocks, that costs speed alone.
void Shares::find(Env& env) {
  std::vector<std::thread::id> threads(env.owned().size());
  env.begin();
  env.run<true>(
      [&](const Block& block) { threads[env.index_of(block)] = std::this_thread::get_id(); });

  std::map<std::thread::id, std::vector<Share>> by_thread;
  for (const Block* block : env.owned())
    by_thread[threads[env.index_of(*block)]].push_back({block->box, block});
  shares_.clear();
  cells_of_thread = 0;
  for (const auto& [thread, blocks] : by_thread) {
    Index cells = 0;
    for (const Share& share : joined(blocks)) cells += shares_.emplace_back(share).box.volume();
    cells_of_thread = std::max(cells_of_thread, double(cells));
  }
  std::ranges::sort(shares_, {}, first_id);
}

void Shares::agree(Env& env) {
  const std::array facts{&caches.first,  &caches.second, &caches.third,
                         &usual_shape.x, &usual_shape.y, &usual_shape.z};
  Step& step = env.begin();
  step.add_notes(facts.size());
  if (env.task().id == 0) {
    const auto [first, second, third] = hpcweave::detail::cache_sizes();
    caches = {first, second, third};
    usual_shape =
        std::ranges::max(shares_, {}, [](const Share& it) { return it.box.volume(); }).box.shape();
    for (std::size_t i = 0; i < facts.size(); ++i) step.note(i, *facts[i]);
  }
  env.run<true>([](const Block&) {});
  for (std::size_t i = 0; i < facts.size(); ++i) *facts[i] = Index(step.noted(i));
}

} // namespace hpcweave::tile
