// Every particle is a ball, and two are listed if their balls touch. A *group* is some of the
// block's own particles, with the *candidates* that may touch them. It is divided by a grid over
// its bounds, until it is small enough to sift. No step changes the order of the candidates.
#include "search.hpp"

#include <hpcweave/geometry.hpp>

#include <numeric>

namespace hpcweave::particle::detail {
namespace {

using Slots = std::span<const Slot>;

constexpr std::size_t wanted_group = 12, largest_group = 48;
/// Of the greatest radius. It bounds the number of size classes, and keeps squares within a float.
constexpr double least_radius = 0x1p-20;
/// Coordinates are clamped to it, which brings no two further apart, so that differences are
/// finite.
constexpr double furthest = 1e300;

/// Slots by cell, each in as many cells as it is given. A cell's slots keep their order.
class Pigeonholes {
public:
  /// `for_each_cell(slot, visit)` calls `visit(cell)`.
  Pigeonholes(Index cells, Slots slots, const auto& for_each_cell) : starts_(cells + 2) {
    for (const Slot slot : slots) for_each_cell(slot, [&](Index cell) { ++starts_[cell + 2]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    slots_.resize(starts_.back());
    for (const Slot slot : slots)
      for_each_cell(slot, [&](Index cell) { slots_[starts_[cell + 1]++] = slot; });
  }

  Slots operator[](Index cell) const {
    return {slots_.data() + starts_[cell], slots_.data() + starts_[cell + 1]};
  }

private:
  std::vector<std::size_t> starts_;
  std::vector<Slot> slots_;
};

template <int D> struct Bounds {
  Vec<D> low, high;

  double longest_side() const { return std::ranges::max(high - low); }
  /// The way from there to `point`.
  Vec<D> offset(const Vec<D>& point) const {
    return Vec<D>::from(
        [&](int k) { return point[k] - std::min(std::max(point[k], low[k]), high[k]); });
  }
};

/// Equal cells that fill some bounds, and at least two along the longest side.
template <int D> class Cells {
public:
  /// As near to `wanted` cells as may be while they are `least_width` wide.
  Cells(const Bounds<D>& bounds, double least_width, double wanted) : bounds_(bounds) {
    const Vec<D> sides = bounds.high - bounds.low;
    const auto counts_for = [&](double width) {
      return Vec<D>::from([&](int k) { return std::max(std::round(sides[k] / width), 1.0); });
    };
    const auto total = [](const Vec<D>& counts) {
      return std::reduce(counts.begin(), counts.end(), 1.0, std::multiplies());
    };
    double width = bounds.longest_side() / 2;
    while (0.9 * width >= least_width && total(counts_for(0.9 * width)) <= wanted) width *= 0.9;
    const Vec<D> counts = counts_for(width);
    for (int k = 0; k < D; ++k) {
      all_.hi[k] = Index(counts[k]);
      per_length_[k] = counts[k] > 1 ? counts[k] / sides[k] : 0;
      last_[k] = counts[k] - 1;
    }
  }

  Index count() const { return all_.volume(); }
  Index of(const Vec<D>& point) const { return all_.offset_of(address(point)); }
  /// Visits those that have a point within `reach` of `point` along each axis.
  void for_each_near(const Vec<D>& point, double reach, const auto& visit) const {
    const auto margin = Vec<D>::from([&](int) { return reach; });
    const Vec<D> offset = bounds_.offset(point);
    if (dot(offset, offset) > reach * reach) return;
    for_each_address({address(point - margin), address(point + margin) + ones},
                     [&](Address at) { visit(all_.offset_of(at)); });
  }

private:
  Address address(const Vec<D>& point) const {
    const auto along = [&](int k) {
      return Index(std::min(std::max((point[k] - bounds_.low[k]) * per_length_[k], 0.0), last_[k]));
    };
    return {along(0), along(1), D == 3 ? along(D - 1) : 0};
  }

  Bounds<D> bounds_;
  Box all_{{}, ones};
  Vec<D> per_length_{}, last_{};
};

template <int D> class Division : Search {
public:
  explicit Division(const Search& search) : Search(search), lists_(around.own_count()) {}

  void run() {
    std::vector<Slot> own(lists_.size()), candidates;
    std::iota(own.begin(), own.end(), 0);
    for (const SlotRange& range : around.buckets)
      for (Slot i = 0; i < range.count; ++i) candidates.push_back(range.first + i);

    // A class has radii within a factor of two.
    const auto radius_of = [this](Slot slot) { return radius(slot); };
    for (std::span rest(own); !rest.empty();) {
      const double greatest = radius(std::ranges::max(rest, {}, radius_of));
      const std::span smaller(
          std::ranges::partition(rest, [&](Slot slot) { return 2 * radius(slot) > greatest; }));
      divide(rest.first(rest.size() - smaller.size()), greatest, candidates);
      rest = smaller;
    }
    for (const auto& [first, last] : lists_)
      writer.append(std::span(found_.data() + first, found_.data() + last), std::identity());
  }

private:
  Vec<D> centre(Slot slot) const {
    const double* point = bodies.positions + std::size_t{slot} * D;
    return Vec<D>::from([&](int k) { return std::min(std::max(point[k], -furthest), furthest); });
  }
  double radius(Slot slot) const {
    const double greatest = bodies.reach() / 2;
    if (bodies.radii == nullptr) return greatest;
    return std::max(bodies.radii[slot] + bodies.skin / 2, least_radius * greatest);
  }
  /// Between a candidate and the particles of a class.
  double reach(Slot candidate, double greatest) const {
    return Sieve::margin * (radius(candidate) + greatest);
  }

  Bounds<D> bounds_of(Slots own) const {
    Bounds<D> bounds{centre(own[0]), centre(own[0])};
    for (const Slot slot : own) {
      const Vec<D> point = centre(slot);
      bounds = {Vec<D>::from([&](int k) { return std::min(bounds.low[k], point[k]); }),
                Vec<D>::from([&](int k) { return std::max(bounds.high[k], point[k]); })};
    }
    return bounds;
  }

  /// No radius among `own` is above `greatest`, or below half of that.
  void divide(Slots own, double greatest, Slots candidates) {
    if (own.empty()) return;
    const Bounds<D> bounds = bounds_of(own);
    const double diameter = 2 * greatest;
    const double widest =
        own.size() <= largest_group ? Sieve::horizon * greatest / 2 : 2 * diameter;
    if (bounds.longest_side() <= widest) return sift(own, bounds, greatest, candidates);

    const Cells<D> cells(bounds, diameter, double(own.size()) / wanted_group);
    const Pigeonholes members(cells.count(), own,
                              [&](Slot slot, auto visit) { visit(cells.of(centre(slot))); });
    const Pigeonholes near(cells.count(), candidates, [&](Slot slot, auto visit) {
      cells.for_each_near(centre(slot), reach(slot, greatest), visit);
    });
    for (Index cell = 0; cell < cells.count(); ++cell) divide(members[cell], greatest, near[cell]);
  }

  void sift(Slots own, const Bounds<D>& bounds, double greatest, Slots candidates) {
    const double scale = 1 / greatest;
    const auto scaled = [&](const Vec<D>& point) {
      const Vec<D> offset = scale * (point - bounds.low);
      return Cloud::Point{float(offset[0]), float(offset[1]), D == 3 ? float(offset[D - 1]) : 0};
    };
    cloud_.make_room(candidates.size());
    radii_.resize(cloud_.slots.size());
    numbers_.resize(cloud_.slots.size());
    Slot count = 0;
    for (const Slot slot : candidates) {
      const Vec<D> offset = bounds.offset(centre(slot));
      const double limit = reach(slot, greatest);
      numbers_[count] = slot;
      count += dot(offset, offset) <= limit * limit;
    }
    for (Slot i = 0; i < count; ++i) {
      cloud_.set(i, scaled(centre(numbers_[i])), numbers_[i]);
      radii_[i] = float(scale * radius(numbers_[i]));
    }

    for (const Slot slot : own) {
      Slot* end = sieve.touching(cloud_, radii_.data(), count, scaled(centre(slot)),
                                 float(scale * radius(slot)), numbers_.data());
      const std::span near(numbers_.data(), end);
      lists_[slot] = {total_, total_ + near.size()};
      if (found_.size() < total_ + near.size()) found_.resize(2 * (total_ + near.size()));
      for (const Slot number : near) found_[total_++] = cloud_.slots[number];
    }
  }

  Cloud cloud_;
  std::vector<float> radii_;
  std::vector<Slot> numbers_, found_;
  std::size_t total_ = 0;                                  ///< found
  std::vector<std::pair<std::size_t, std::size_t>> lists_; ///< where each own particle's are
};

} // namespace

void Search::by_division() const {
  around.dimensions == 2 ? Division<2>(*this).run() : Division<3>(*this).run();
}

} // namespace hpcweave::particle::detail
