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

template <class T> T* room_in(std::vector<T>& values, std::size_t count) {
  if (values.size() < count) values.resize(2 * count);
  return values.data();
}

/// It takes the place of the positions' Packed cursor.
template <int D> class Rangefinder : public Packed<ReadCursor<Vec<D>>> {
public:
  /// After `begin`.
  template <class... Cursors> void measure(Rows rows, Packed<Cursors>&... packs) {
    rows_ = rows;
    knots_in_use_ = 0;
    Pack<Vec<D>>* other = next_ = room_in(others_, rows.size());
    Pack<double>* distance = room_in(distances_, rows.size());
    for (const NeighbourList::Row& row : rows) {
      Pack<Vec<D>> points;
      Pack<double> lengths;
      points.fill([&](int lane) { return this->cursor.take(row[lane]); });
      for_each_lane(
          [&](int lane) { lengths.set(lane, norm(this->self.get(lane) - points.get(lane))); });
      other++->fill([&](int lane) { return points.get(lane); });
      *distance++ = lengths;
    }
    (tell(packs), ...);
  }
  void meet(const NeighbourList::Row&) {
    this->other.fill([&](int lane) { return next_->get(lane); });
    ++next_;
  }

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
    const Pack<double>* distances = distances_.data();
    for (std::size_t row = 0, count = rows_.size(); row < count; ++row)
      for_each_lane([&](int lane) {
        const auto [piece, fraction] = knots.place_of(distances[row].get(lane));
        places[row].pieces.set(lane, piece), places[row].fractions.set(lane, fraction);
      });
    return places;
  }

private:
  template <class Cursor> void tell([[maybe_unused]] Packed<Cursor>& pack) {
    if constexpr (NeedsDistances<Cursor>) pack.consult(*this);
  }

  Rows rows_;
  std::vector<Pack<Vec<D>>> others_;
  Pack<Vec<D>>* next_ = nullptr;
  std::vector<Pack<double>> distances_;
  std::vector<std::pair<Knots, std::vector<Places>>> places_;
  std::size_t knots_in_use_ = 0;
};

} // namespace hpcweave::particle::detail
