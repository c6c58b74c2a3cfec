/// The rows of only those neighbours of a slice that are within the cutoff.
///
/// The pair loop costs the same for a neighbour that is too far as for one that is not. Where
/// grains flow, few that are listed touch, and a law of contact is costly. Each lane's neighbours
/// keep their order, so a shortlist affects speed alone.
#pragma once

#include <hpcweave/particle/detail/loops.hpp>

#include <bit>

namespace hpcweave::particle::detail {

class Shortlist {
public:
  using Row = NeighbourList::Row;

  /// Returns false if it would not be much shorter than `listed`. `test` is a PairTest.
  bool draw_up(Rows listed, const auto& test) {
    if (listed.size() > test.most_rows) return false;
    if (rest_left_ > 0) {
      --rest_left_;
      return false;
    }
    const Pack<std::uint64_t> passes = test(listed);
    length_ = 0;
    for (const std::uint64_t bits : passes.values)
      length_ = std::max<std::size_t>(length_, std::popcount(bits));
    if (3 * length_ > 2 * listed.size()) {
      rest_left_ = rest_ = std::min(2 * rest_ + 1, longest_rest);
      return false;
    }
    rest_ = 0;
    pick(listed, passes, test.nobody);
    return true;
  }

  Rows rows() const { return {rows_.data(), length_}; }
  /// For each lane of that row, the number of the listed row that it is from; 0 if it is padding.
  const Row& sources(std::size_t row) const { return sources_[row]; }

private:
  /// Slices that follow one another are alike, so after a vain test some go without.
  static constexpr int longest_rest = 63;

  void pick(Rows listed, Pack<std::uint64_t> left, Slot nobody) {
    Row* const rows = room_in(rows_, length_);
    Row* const sources = room_in(sources_, length_);
    for (std::size_t row = 0; row < length_; ++row)
#pragma GCC unroll 4
      for (int lane = 0; lane < lanes; ++lane) {
        // With a mask, as a branch could not be predicted.
        const std::uint64_t bits = left.get(lane);
        const Slot is_used = -Slot{bits != 0}, source = Slot(std::countr_zero(bits)) & is_used;
        sources[row][lane] = source;
        rows[row][lane] = (listed[source][lane] & is_used) | (nobody & ~is_used);
        left.set(lane, bits & (bits - 1));
      }
  }

  std::vector<Row> rows_, sources_;
  std::size_t length_ = 0;
  int rest_ = 0, rest_left_ = 0; ///< in slices
};

} // namespace hpcweave::particle::detail
