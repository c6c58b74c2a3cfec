// Distances are sifted in single precision, which is twice as fast and errs only towards listing a
// pair. The pair loop applies the cutoff exactly.
#include <hpcweave/particle/detail/neighbour_list.hpp>

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace hpcweave::particle::detail {
namespace {

constexpr int width = 4;
using Floats = float __attribute__((vector_size(width * sizeof(float))));
using Slots = Slot __attribute__((vector_size(width * sizeof(Slot))));
using Point = std::array<float, 3>;

/// In units of the reach. Coordinates are clamped to it, which brings no two particles further
/// apart and bounds the rounding error of a difference by 2^-14.
constexpr double horizon = 512;
constexpr float threshold = 1.001F;

/// Bit k tells whether lane k is within the threshold.
unsigned near_lanes(Floats squared_distances) {
  const auto near = squared_distances < threshold;
#ifdef __SSE__
  return _mm_movemask_ps(std::bit_cast<__m128>(near));
#else
  return (near[0] & 1) | (near[1] & 2) | (near[2] & 4) | (near[3] & 8);
#endif
}

/// For each result of `near_lanes`, the numbers of its set bits and how many they are.
struct SetBits {
  alignas(Slots) Slot numbers[1 << width][width] = {};
  Slot counts[1 << width] = {};

  constexpr SetBits() {
    for (unsigned mask = 0; mask < 1 << width; ++mask)
      for (unsigned bit = 0; bit < width; ++bit)
        if (mask >> bit & 1) numbers[mask][counts[mask]++] = bit;
  }
};
constexpr SetBits set_bits;

template <class Vector, class T> Vector load(const T* from) {
  Vector vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

/// Points as one array per axis, with room to load a whole vector at the last.
struct Points {
  std::array<std::vector<float>, 3> along;
  std::vector<Slot> slots;

  void make_room(std::size_t count) {
    if (slots.size() >= count + width) return;
    for (auto& axis : along) axis.resize(count + width);
    slots.resize(count + width);
  }
  Point at(std::size_t i) const { return {along[0][i], along[1][i], along[2][i]}; }
  void set(std::size_t i, const Point& point, Slot slot) {
    for (int axis = 0; axis < 3; ++axis) along[axis][i] = point[axis];
    slots[i] = slot;
  }

  /// Appends to `out` the numbers in [first, last) of the points for which `offset(axis,
  /// coordinates)` is shorter than the reach. Returns the new end, and may write a vector past it.
  template <class Offset> Slot* sift(Slot first, Slot last, Slot* out, Offset offset) const {
    const float *xs = along[0].data(), *ys = along[1].data(), *zs = along[2].data();
    Slots base = Slots{} + first;
    const auto keep = [&](Slot i, unsigned wanted) {
      const Floats x = offset(0, load<Floats>(xs + i)), y = offset(1, load<Floats>(ys + i)),
                   z = offset(2, load<Floats>(zs + i));
      const unsigned mask = near_lanes(x * x + y * y + z * z) & wanted;
      const Slots numbers = base + load<Slots>(set_bits.numbers[mask]);
      std::memcpy(out, &numbers, sizeof numbers);
      out += set_bits.counts[mask];
      base += width;
    };
    for (; first + width <= last; first += width) keep(first, ~0U);
    keep(first, (1U << (last - first)) - 1);
    return out;
  }
};

} // namespace

class NeighbourList::Builder {
public:
  Builder(NeighbourList& list, const Neighbourhood& around, Slot nobody)
      : list_(list), around_(around), nobody_(nobody) {}

  void run(const double* positions, double reach) {
    sort_by_bucket(positions, reach);
    const auto& [inner, ring] = std::pair(around_.inner, around_.ring);
    for (int z = ring[2]; z < ring[2] + inner[2]; ++z)
      for (int y = ring[1]; y < ring[1] + inner[1]; ++y)
        for (int x = ring[0]; x < ring[0] + inner[0]; ++x) list_bucket(x, y, z);
  }

private:
  int bucket(int x, int y, int z) const {
    return (z * around_.extent(1) + y) * around_.extent(0) + x;
  }

  /// Makes each row of buckets one run of points, measured from the block's first particle.
  void sort_by_bucket(const double* positions, double reach) {
    const int dimensions = around_.dimensions;
    const double scale = 1 / reach;
    starts_.assign(1, 0);
    for (const SlotRange& range : around_.buckets) starts_.push_back(starts_.back() + range.count);
    all_.make_room(starts_.back());
    found_.resize(starts_.back() + width);
    std::size_t next = 0;
    for (const SlotRange& range : around_.buckets)
      for (Slot slot = range.first; slot < range.first + range.count; ++slot) {
        const double* position = positions + std::size_t(slot) * dimensions;
        for (int axis = 0; axis < dimensions; ++axis)
          all_.along[axis][next] =
              float(std::clamp((position[axis] - positions[axis]) * scale, -horizon, horizon));
        all_.slots[next++] = slot;
      }
  }

  void list_bucket(int x, int y, int z) {
    const Slot first = starts_[bucket(x, y, z)], last = starts_[bucket(x, y, z) + 1];
    if (first == last) return;
    const Slot candidates = collect_candidates(x, y, z, first, last);
    for (Slot i = first; i < last; ++i) {
      const Point centre = all_.at(i);
      const Slot* end = candidates_.sift(0, candidates, found_.data(), [&](int axis, Floats other) {
        return other - centre[axis];
      });
      append(all_.slots[i], {found_.data(), end});
    }
  }

  /// Copies the points within reach of the bounding box of points [first, last).
  Slot collect_candidates(int x, int y, int z, Slot first, Slot last) {
    Floats low[3], high[3];
    for (int axis = 0; axis < 3; ++axis) {
      const auto [least, most] =
          std::ranges::minmax(std::span(all_.along[axis]).subspan(first, last - first));
      low[axis] = Floats{} + least;
      high[axis] = Floats{} + most;
    }
    const auto from_box = [&](int axis, Floats point) {
      const Floats raised = point > low[axis] ? point : low[axis];
      return point - (raised < high[axis] ? raised : high[axis]);
    };
    const auto& ring = around_.ring;
    Slot* end = found_.data();
    for (int k = z - ring[2]; k <= z + ring[2]; ++k)
      for (int j = y - ring[1]; j <= y + ring[1]; ++j)
        end = all_.sift(starts_[bucket(x - ring[0], j, k)], starts_[bucket(x + ring[0], j, k) + 1],
                        end, from_box);

    const Slot count = end - found_.data();
    candidates_.make_room(count);
    for (Slot i = 0; i < count; ++i) candidates_.set(i, all_.at(found_[i]), all_.slots[found_[i]]);
    return count;
  }

  /// `near` numbers the candidates near `self`, which is one of them.
  void append(Slot self, std::span<const Slot> near) {
    auto& starts = list_.slice_starts_;
    const int lane = self % lanes;
    if (lane == 0) starts.push_back(starts.back());
    const std::size_t start = starts[starts.size() - 2], count = near.size() - 1;
    starts.back() = std::max(starts.back(), start + count);
    if (list_.rows_.size() <= starts.back()) {
      Row padding;
      padding.fill(nobody_);
      list_.rows_.resize(starts.back() + 1, padding);
    }

    // The spare row lets `self` be stored and then overwritten, which saves a branch.
    Row* row = &list_.rows_[start];
    const Slot* slots = candidates_.slots.data();
    for (const Slot candidate : near) {
      const Slot slot = slots[candidate];
      (*row)[lane] = slot;
      row += slot != self;
    }
    (*row)[lane] = nobody_;
    list_.pairs_ += std::int64_t(count);
  }

  NeighbourList& list_;
  const Neighbourhood& around_;
  Slot nobody_;
  Points all_, candidates_;
  std::vector<Slot> starts_, found_;
};

void NeighbourList::build(const Neighbourhood& around, const double* positions, double reach,
                          Slot nobody) {
  rows_.clear();
  slice_starts_.assign(1, 0);
  pairs_ = 0;
  Builder(*this, around, nobody).run(positions, reach);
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
  Row padding;
  padding.fill(nobody);
  for (std::size_t slot = 0; slot < counts.size(); ++slot) {
    if (slot % lanes == 0) slice_starts_.push_back(rows_.size());
    const std::size_t start = slice_starts_[slot / lanes];
    rows_.resize(std::max(rows_.size(), start + counts[slot]), padding);
    slice_starts_.back() = rows_.size();
    for (Slot k = 0; k < counts[slot]; ++k)
      rows_[start + k][slot % lanes] = others[slot + k * pitch];
    pairs_ += counts[slot];
  }
}

} // namespace hpcweave::particle::detail
