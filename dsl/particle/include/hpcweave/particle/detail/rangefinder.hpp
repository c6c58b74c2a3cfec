/// The distances of a slice's pairs, for kernels whose arguments depend on them.
///
/// They are found in short loops over the whole slice, each of which overlaps many rows. One long
/// loop would wait for each square root, and then for the loads that depend on it.
#pragma once

#include <hpcweave/particle/detail/cubics.hpp>
#include <hpcweave/particle/detail/loops.hpp>

namespace hpcweave::particle::detail {

/// Where the distances of a row are among some knots.
struct alignas(lanes * sizeof(double)) Places {
  Pack<double> fractions;
  Pack<std::int64_t> pieces;
};

template <int D> class Rangefinder : public PackedPositions<D> {
public:
  /// After `begin`.
  template <class... Cursors> void measure(Rows rows, Packed<Cursors>&... packs) {
    rows_ = rows;
    knots_in_use_ = 0;
    Ranges* ranges = next_ = room_in(ranges_, rows.size());
    for (const NeighbourList::Row& row : rows) {
      Pack<Vec<D>> others;
      others.fill([&](int lane) { return this->cursor.take(row[lane]); });
      const auto measure_lane = [&](int lane) {
        const Vec<D> r = this->self.get(lane) - others.get(lane);
        ranges->r.set(lane, r);
        ranges->r2.set(lane, dot(r, r));
        ranges->distance.set(lane, norm(r));
      };
      for_each_lane(measure_lane);
      ++ranges;
    }
    (tell(packs), ...);
  }
  void meet(const NeighbourList::Row&) { met_ = next_++; }
  Vec<D> separation(int lane) const { return met_->r.get(lane); }
  double square(int lane, const Vec<D>& /*separation*/) const { return met_->r2.get(lane); }

  // For the arguments.

  Rows rows() const { return rows_; }
  /// One for each row, until the next slice. Arguments with the same knots share them.
  const Places* places(const Knots knots) {
    for (const auto& [known, places] : std::span(places_).first(knots_in_use_))
      if (known == knots) return places.data();
    if (knots_in_use_ == places_.size()) places_.emplace_back();
    auto& entry = places_[knots_in_use_++];
    entry.first = knots;
    Places* const places = room_in(entry.second, rows_.size());
    const Ranges* ranges = ranges_.data();
    for (std::size_t row = 0, count = rows_.size(); row < count; ++row)
      for_each_lane([&](int lane) {
        const auto [piece, fraction] = knots.place_of(ranges[row].distance.get(lane));
        places[row].pieces.set(lane, piece), places[row].fractions.set(lane, fraction);
      });
    return places;
  }

private:
  /// Of a row.
  struct alignas(lanes * sizeof(double)) Ranges {
    Pack<Vec<D>> r;
    Pack<double> r2, distance;
  };

  template <class Cursor> void tell([[maybe_unused]] Packed<Cursor>& pack) {
    if constexpr (NeedsDistances<Cursor>) pack.consult(*this);
  }

  Rows rows_;
  std::vector<Ranges> ranges_;
  Ranges *met_ = nullptr, *next_ = nullptr;
  std::vector<std::pair<Knots, std::vector<Places>>> places_;
  std::size_t knots_in_use_ = 0;
};

} // namespace hpcweave::particle::detail
