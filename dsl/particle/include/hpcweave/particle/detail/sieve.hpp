/// The innermost loops of the search for neighbours. They work in single precision, and err only
/// towards keeping a point, as long as coordinates are within `horizon` reaches of the origin.
#pragma once

#include <hpcweave/particle/detail/neighbour_list.hpp>

namespace hpcweave::particle::detail {

/// Points as one array for each quantity, with room to load a whole vector at the last.
struct Cloud {
  using Point = std::array<float, 3>;
  static constexpr std::size_t spare = 16;

  std::array<std::vector<float>, 3> along;
  std::vector<Slot> slots;
  std::vector<float> radii; ///< Without them, all are zero.
  bool has_radii = false;

  void make_room(std::size_t count) {
    if (slots.size() >= count + spare) return;
    for (auto& axis : along) axis.resize(count + spare);
    slots.resize(count + spare);
    if (has_radii) radii.resize(count + spare);
  }
  Point at(std::size_t i) const { return {along[0][i], along[1][i], along[2][i]}; }
  void set(std::size_t i, const Point& point, Slot slot) {
    for (int axis = 0; axis < 3; ++axis) along[axis][i] = point[axis];
    slots[i] = slot;
  }
};

/// Every function keeps the order of the points, and may write `Cloud::spare` entries too many.
class Sieve {
public:
  using Point = Cloud::Point;
  /// It bounds the rounding of a difference by 2^-14 reaches, which `margin` covers.
  static constexpr double horizon = 512;
  /// Of a squared distance.
  static constexpr float margin = 1.001F;

  static const Sieve& portable();
  /// The best that this processor has.
  static const Sieve& fastest();

  /// Copies the points in `runs` that are within `reach` and their radius of a box. Returns how
  /// many they are.
  virtual Slot near_box(const Cloud& all, std::span<const SlotRange> runs, const Point& low,
                        const Point& high, float reach, Cloud& near) const = 0;
  /// Writes the numbers of those of the first `count` points that are as near to `centre`. Returns
  /// their end.
  virtual Slot* near_point(const Cloud& all, Slot count, const Point& centre, float reach,
                           Slot* out) const = 0;

protected:
  ~Sieve() = default;
};

} // namespace hpcweave::particle::detail
