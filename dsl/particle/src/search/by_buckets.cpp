#include "search.hpp"

#include <algorithm>

namespace hpcweave::particle::detail {
namespace {

class BucketSearch : Search {
public:
  explicit BucketSearch(const Search& search) : Search(search) {
    starts_.reserve(around.buckets.size() + 1);
    for (const SlotRange& range : around.buckets) starts_.push_back(starts_.back() + range.count);
    all_.make_room(starts_.back());
    around.dimensions == 2 ? sort_by_bucket<2>() : sort_by_bucket<3>();
  }

  bool is_quick() const {
    constexpr std::size_t crowd = 12; // in a bucket
    constexpr float widest_bucket = 2;
    const bool is_crowded = starts_.back() > crowd * around.buckets.size();
    for (int axis = 0; axis < around.dimensions; ++axis) {
      if (std::max(-low_[axis], high_[axis]) >= Sieve::horizon) return false;
      if (is_crowded && high_[axis] - low_[axis] > widest_bucket * float(around.extent(axis)))
        return false;
    }
    return true;
  }

  void run() {
    const auto& [inner, ring] = std::pair(around.inner, around.ring);
    for (int z = ring[2]; z < ring[2] + inner[2]; ++z)
      for (int y = ring[1]; y < ring[1] + inner[1]; ++y)
        for (int x = ring[0]; x < ring[0] + inner[0]; ++x) list_bucket(x, y, z);
  }

private:
  int bucket(int x, int y, int z) const {
    return (z * around.extent(1) + y) * around.extent(0) + x;
  }

  /// Makes each row of buckets one run of points, in reaches from the block's first particle.
  template <int D> void sort_by_bucket() {
    const auto* positions = reinterpret_cast<const Vec<D>*>(bodies.positions);
    const Vec<D> origin = positions[0];
    const double scale = 1 / bodies.reach();
    Cloud::Point low{}, high{};
    std::size_t next = 0;
    for (const SlotRange& range : around.buckets)
      for (Slot slot = range.first; slot < range.first + range.count; ++slot) {
        const Vec<D> offset = scale * (positions[slot] - origin);
#pragma GCC unroll 3
        for (int axis = 0; axis < D; ++axis) {
          const auto at = float(std::min(std::max(offset[axis], -Sieve::horizon), Sieve::horizon));
          all_.along[axis][next] = at;
          low[axis] = std::min(low[axis], at);
          high[axis] = std::max(high[axis], at);
        }
        all_.slots[next++] = slot;
      }
    low_ = low, high_ = high;
  }

  void list_bucket(int x, int y, int z) {
    const Slot first = starts_[bucket(x, y, z)], last = starts_[bucket(x, y, z) + 1];
    if (first == last) return;
    const Slot candidates = collect_candidates(x, y, z, first, last);
    const Slot* slots = candidates_.slots.data();
    for (Slot i = first; i < last; ++i) {
      Slot* end = sieve.near_point(candidates_, candidates, all_.at(i), 1, found_.data());
      writer.append(std::span(found_.data(), end), [slots](Slot number) { return slots[number]; });
    }
  }

  /// Copies the points within reach of the bounding box of points [first, last).
  Slot collect_candidates(int x, int y, int z, Slot first, Slot last) {
    Cloud::Point low = all_.at(first), high = low;
    for (Slot i = first + 1; i < last; ++i)
#pragma GCC unroll 3
      for (int axis = 0; axis < 3; ++axis) {
        low[axis] = std::min(low[axis], all_.along[axis][i]);
        high[axis] = std::max(high[axis], all_.along[axis][i]);
      }

    const auto& ring = around.ring;
    SlotRange* run = rows_.data();
    Slot total = 0;
    for (int k = z - ring[2]; k <= z + ring[2]; ++k)
      for (int j = y - ring[1]; j <= y + ring[1]; ++j) {
        const Slot* row = &starts_[bucket(x, j, k)];
        *run = {row[-ring[0]], row[ring[0] + 1] - row[-ring[0]]};
        total += run++->count;
      }
    if (found_.size() < total + Cloud::spare) {
      candidates_.make_room(2 * std::size_t{total});
      found_.resize(candidates_.slots.size());
    }
    return sieve.near_box(all_, rows_, low, high, 1, candidates_);
  }

  Cloud all_, candidates_;
  Cloud::Point low_{}, high_{}; ///< the bounds of all
  std::vector<Slot> starts_{0}, found_;
  std::vector<SlotRange> rows_ =
      std::vector<SlotRange>((2 * around.ring[1] + 1) * (2 * around.ring[2] + 1));
};

} // namespace

bool Search::by_buckets() const {
  if (bodies.radii != nullptr) return false;
  BucketSearch search(*this);
  if (!search.is_quick()) return false;
  search.run();
  return true;
}

} // namespace hpcweave::particle::detail
