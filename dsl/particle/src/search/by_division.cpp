// Every particle is a ball, and two are listed if their balls touch. A *group* is some of the
// block's own particles, of about one size, with the *candidates* that may touch them. It is cut up
// until it is small enough to sift: in double precision at first, and by the sieve once it is
// narrow enough for that. No step changes the order of the candidates.
#include "search.hpp"

#include <deque>
#include <memory_resource>
#include <numeric>

namespace hpcweave::particle::detail {
namespace {

constexpr std::size_t largest_group = 40;
constexpr int most_slabs = 8;
/// Of the greatest radius. It bounds the number of sizes, and keeps squares within a float.
constexpr double least_radius = 0x1p-20;
/// Clamping coordinates to it brings no two further apart, and keeps their differences finite.
constexpr double furthest = 1e300;

/// The box around some points.
template <class Point> struct Bounds {
  static constexpr int axes = Point().size();

  Point low, high;

  template <class Item> Bounds(std::span<Item> items, auto point_of) {
    Point least = point_of(items[0]), most = least;
    for (const Item& item : items) {
      const Point point = point_of(item);
#pragma GCC unroll 3
      for (int k = 0; k < axes; ++k)
        least[k] = std::min(least[k], point[k]), most[k] = std::max(most[k], point[k]);
    }
    low = least, high = most;
  }

  auto side(int axis) const { return high[axis] - low[axis]; }
  int longest_axis() const {
    int longest = 0;
    for (int axis = 1; axis < axes; ++axis)
      if (side(axis) > side(longest)) longest = axis;
    return longest;
  }

  /// Sorts those items into so many slabs across the longest axis, and visits each that has any.
  /// At least two do. `spare` is room to work in.
  template <class Item>
  void for_each_slab(std::span<Item> items, int slabs, std::vector<Item>& spare, auto coordinate_of,
                     auto visit) const {
    const int axis = longest_axis();
    const auto slab_of = [=, from = low[axis], per_length = slabs / side(axis)](const Item& item) {
      return std::min(int((coordinate_of(item, axis) - from) * per_length), slabs - 1);
    };
    spare.assign(items.begin(), items.end());
    std::array<std::size_t, most_slabs + 2> starts{};
    for (const Item& item : spare) ++starts[slab_of(item) + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const Item& item : spare) items[starts[slab_of(item) + 1]++] = item;
    for (int slab = 0; slab < slabs; ++slab)
      if (starts[slab] < starts[slab + 1])
        visit(items.subspan(starts[slab], starts[slab + 1] - starts[slab]));
  }
};

template <int D> class Division : Search {
public:
  explicit Division(const Search& search) : Search(search), lists_(around.own_count()) {}

  void run() {
    std::vector<Slot> own(lists_.size()), candidates;
    std::iota(own.begin(), own.end(), 0);
    candidates.reserve(own.size());
    for (const SlotRange& range : around.buckets)
      for (Slot i = 0; i < range.count; ++i) candidates.push_back(range.first + i);

    const auto radius_of = [this](Slot slot) { return radius(slot); };
    for (std::span rest(own); !rest.empty();) {
      unit_ = radius(std::ranges::max(rest, {}, radius_of));
      const std::span smaller(
          std::ranges::partition(rest, [&](Slot slot) { return 2 * radius(slot) > unit_; }));
      divide(rest.first(rest.size() - smaller.size()), candidates);
      rest = smaller;
    }
    writer.append_all(lists_);
  }

private:
  /// An own particle, in units.
  struct Ball {
    Cloud::Point centre;
    Slot slot;
  };

  Vec<D> centre(Slot slot) const {
    const double* point = bodies.positions + std::size_t{slot} * D;
    return Vec<D>::from([&](int k) { return std::min(std::max(point[k], -furthest), furthest); });
  }
  double radius(Slot slot) const {
    const double greatest = bodies.reach() / 2;
    if (bodies.radii == nullptr) return greatest;
    return std::max(bodies.radii[slot] + bodies.skin / 2, least_radius * greatest);
  }

  void divide(std::span<Slot> own, std::span<const Slot> others) {
    const Bounds<Vec<D>> bounds(own, [this](Slot slot) { return centre(slot); });
    const std::vector<Slot> candidates = near(bounds, others);
    const double least_reach = bodies.radii == nullptr ? 2 * unit_ : unit_ / 2;
    if (bounds.side(bounds.longest_axis()) <= Sieve::horizon * least_reach)
      return convert(own, candidates, bounds.low);
    bounds.for_each_slab(
        own, 2, spare_slots_, [this](Slot slot, int axis) { return centre(slot)[axis]; },
        [&](std::span<Slot> half) { divide(half, candidates); });
  }

  std::vector<Slot> near(const Bounds<Vec<D>>& bounds, std::span<const Slot> others) const {
    std::vector<Slot> kept(others.size());
    std::size_t count = 0;
    for (const Slot slot : others) {
      const Vec<D> point = centre(slot);
      const auto offset = Vec<D>::from([&](int k) {
        return point[k] - std::min(std::max(point[k], bounds.low[k]), bounds.high[k]);
      });
      const double reach = radius(slot) + unit_;
      kept[count] = slot;
      count += dot(offset, offset) <= Sieve::margin * reach * reach;
    }
    kept.resize(count);
    return kept;
  }

  void convert(std::span<const Slot> own, std::span<const Slot> candidates, const Vec<D>& origin) {
    const double scale = 1 / unit_;
    const auto scaled = [&](Slot slot) {
      const Vec<D> offset = scale * (centre(slot) - origin);
      return Cloud::Point{float(offset[0]), float(offset[1]), D == 3 ? float(offset[D - 1]) : 0};
    };
    Cloud& cloud = cloud_at(0, candidates.size());
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      cloud.set(i, scaled(candidates[i]), candidates[i]);
      if (cloud.has_radii) cloud.radii[i] = float(scale * radius(candidates[i]));
    }
    numbers_.resize(cloud.slots.size());
    balls_.clear();
    balls_.reserve(own.size());
    for (const Slot slot : own) balls_.push_back({scaled(slot), slot});
    divide(balls_, 0, Slot(candidates.size()));
  }

  /// The cloud at `depth` starts with `count` points that include the candidates.
  void divide(std::span<Ball> own, std::size_t depth, Slot count) {
    const Bounds<Cloud::Point> bounds(own, [](const Ball& ball) { return ball.centre; });
    Cloud& near = cloud_at(depth + 1, count);
    const SlotRange all{0, count};
    count = sieve.near_box(clouds_[depth], {&all, 1}, bounds.low, bounds.high,
                           near.has_radii ? 1 : 2, near);
    const double diameters = bounds.side(bounds.longest_axis()) / 2;
    if (own.size() <= largest_group || diameters <= 1) return list(own, near, count);

    const double groups = double(own.size()) / largest_group;
    const double wanted = std::min(D == 2 ? std::sqrt(groups) : std::cbrt(groups), diameters);
    bounds.for_each_slab(
        own, int(std::clamp<double>(wanted, 2, most_slabs)), spare_balls_,
        [](const Ball& ball, int axis) { return ball.centre[axis]; },
        [&](std::span<Ball> slab) { divide(slab, depth + 1, count); });
  }

  void list(std::span<const Ball> own, const Cloud& near, Slot count) {
    for (const Ball& ball : own) {
      const float reach = near.has_radii ? float(radius(ball.slot) / unit_) : 2;
      const std::span numbers(numbers_.data(),
                              sieve.near_point(near, count, ball.centre, reach, numbers_.data()));
      Slot* slots = std::pmr::polymorphic_allocator<Slot>(&arena_).allocate(numbers.size());
      std::ranges::transform(numbers, slots, [&](Slot number) { return near.slots[number]; });
      lists_[ball.slot] = {slots, numbers.size()};
    }
  }

  Cloud& cloud_at(std::size_t depth, std::size_t room) {
    if (depth == clouds_.size()) clouds_.emplace_back().has_radii = bodies.radii != nullptr;
    clouds_[depth].make_room(room);
    return clouds_[depth];
  }

  double unit_ =
      0; ///< The greatest radius in the present groups, all of which have over half of it.
  std::deque<Cloud> clouds_;
  std::vector<Ball> balls_, spare_balls_;
  std::vector<Slot> numbers_, spare_slots_;
  std::pmr::monotonic_buffer_resource arena_;
  std::vector<std::span<const Slot>> lists_; ///< Of each own particle, with itself.
};

} // namespace

void Search::by_division() const {
  around.dimensions == 2 ? Division<2>(*this).run() : Division<3>(*this).run();
}

} // namespace hpcweave::particle::detail
