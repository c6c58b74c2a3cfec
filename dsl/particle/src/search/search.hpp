/// Two ways to find the neighbours of a block's particles. Both give each particle's in the order
/// of their buckets and slots, so which one is taken affects speed alone.
#pragma once

#include <hpcweave/particle/detail/sieve.hpp>
#include <hpcweave/vec.hpp>

#include <algorithm>

namespace hpcweave::particle::detail {

/// Fills an empty list, from slot 0 on.
class NeighbourList::Writer {
public:
  Writer(NeighbourList& list, Slot nobody) : list_(list), nobody_(nobody) {}

  /// The next particle's neighbours are `slot_of(entry)` for each entry of `near`, but for itself.
  template <class Entries> void append(const Entries& near, auto slot_of) {
    const Slot self = next_++;
    const int lane = self % lanes;
    auto& starts = list_.slice_starts_;
    if (lane == 0) starts.push_back(starts.back());
    const std::size_t start = starts[starts.size() - 2];
    if (list_.rows_.size() <= start + near.size()) {
      Row padding;
      padding.fill(nobody_);
      list_.rows_.resize(start + near.size() + spare_rows, padding);
    }

    // `self` is stored and then overwritten, which saves a branch.
    Row* const first = &list_.rows_[start];
    Row* row = first;
    for (const auto entry : near) {
      const Slot slot = slot_of(entry);
      (*row)[lane] = slot;
      row += slot != self;
    }
    (*row)[lane] = nobody_;
    starts.back() = std::max(starts.back(), start + (row - first));
    list_.pairs_ += row - first;
  }

  /// The same for all particles at once, which spares the rows from growing.
  void append_all(std::span<const std::span<const Slot>> lists) {
    std::size_t rows = 1 + spare_rows;
    for (std::size_t first = 0; first < lists.size(); first += lanes) {
      const auto slice = lists.subspan(first, std::min<std::size_t>(lanes, lists.size() - first));
      rows += std::ranges::max(slice, {}, std::ranges::size).size();
    }
    if (rows > list_.rows_.capacity()) list_.rows_.reserve(rows + rows / 8);
    constexpr std::size_t ahead = 4, line = 64 / sizeof(Slot);
    for (std::size_t slot = 0; slot < lists.size(); ++slot) {
      const std::span<const Slot> later = lists[std::min(slot + ahead, lists.size() - 1)];
      for (std::size_t i = 0; i < later.size(); i += line) __builtin_prefetch(&later[i]);
      append(lists[slot], std::identity());
    }
  }

private:
  static constexpr std::size_t spare_rows = 32;

  NeighbourList& list_;
  Slot nobody_, next_ = 0;
};

struct Search {
  const Neighbourhood& around;
  const Bodies& bodies;
  const Sieve& sieve;
  NeighbourList::Writer& writer;

  /// Compares each bucket with those around it. Returns false, having written nothing, unless that
  /// is quick: where particles are alike in size, and buckets not much wider than their reach.
  bool by_buckets() const;
  /// Divides the particles by size and then by place, wherever they are.
  void by_division() const;
};

} // namespace hpcweave::particle::detail
