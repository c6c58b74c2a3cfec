#include "search/search.hpp"

#include <ranges>

namespace hpcweave::particle::detail {

Slot Neighbourhood::own_count() const {
  // The block's last bucket holds its last slots.
  int last = 0;
  for (int axis = 2; axis >= 0; --axis) last = last * extent(axis) + ring[axis] + inner[axis] - 1;
  return buckets[last].first + buckets[last].count;
}

void NeighbourList::build(const Neighbourhood& around, const Bodies& bodies, Slot nobody,
                          const Sieve& sieve) {
  rows_.clear();
  slice_starts_.assign(1, 0);
  pairs_ = 0;
  Writer writer(*this, nobody);
  const Search search{around, bodies, sieve, writer};
  if (!search.by_buckets()) search.by_division();
  // Doubling would leave up to half of the largest thing in memory unused.
  if (rows_.capacity() > rows_.size() + rows_.size() / 4) {
    std::vector<Row> fitted;
    fitted.reserve(rows_.size() + rows_.size() / 8);
    fitted.assign(rows_.begin(), rows_.end());
    rows_.swap(fitted);
  }
}

void NeighbourList::assign(std::span<const Slot> counts, const Slot* others, std::size_t pitch,
                           Slot nobody) {
  *this = {};
  Writer writer(*this, nobody);
  for (std::size_t slot = 0; slot < counts.size(); ++slot)
    writer.append(std::views::iota(Slot{0}, counts[slot]),
                  [&](Slot k) { return others[slot + k * pitch]; });
}

} // namespace hpcweave::particle::detail
