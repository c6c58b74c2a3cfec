/// Addresses and boxes in the three-dimensional index space that every DSL maps its data to.
/// An axis that a DSL does not use has the single index 0.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iosfwd>
#include <vector>

namespace hpcweave {

using Index = std::int64_t;

/// A position, an offset or a shape. Arithmetic is per axis; order is z, then y, then x.
struct Address {
  Index x = 0, y = 0, z = 0;

  constexpr Index& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  constexpr Index operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }

  friend constexpr bool operator==(const Address&, const Address&) = default;
  friend constexpr bool operator<(Address a, Address b) {
    return a.z != b.z ? a.z < b.z : a.y != b.y ? a.y < b.y : a.x < b.x;
  }
  friend constexpr Address operator+(Address a, Address b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  friend constexpr Address operator-(Address a, Address b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  friend constexpr Address operator*(Address a, Address b) {
    return {a.x * b.x, a.y * b.y, a.z * b.z};
  }
};

inline constexpr Address ones{1, 1, 1};

constexpr Index dot(Address a, Address b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
constexpr Address lower(Address a, Address b) {
  return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)};
}
constexpr Address upper(Address a, Address b) {
  return {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)};
}

/// The addresses from `lo` up to, but not including, `hi`.
struct Box {
  Address lo, hi;

  /// Wider than any address in use, yet safe to shift and reflect.
  static constexpr Box everything() {
    constexpr Index far = Index{1} << 60;
    return {{-far, -far, -far}, {far, far, far}};
  }
  static constexpr Box cell(Address at) { return {at, at + ones}; }
  /// The one-dimensional run [first, last).
  static constexpr Box run(Index first, Index last) { return {{first, 0, 0}, {last, 1, 1}}; }

  constexpr Address shape() const { return hi - lo; }
  constexpr bool empty() const { return hi.x <= lo.x || hi.y <= lo.y || hi.z <= lo.z; }
  constexpr Index volume() const { return empty() ? 0 : shape().x * shape().y * shape().z; }
  constexpr bool contains(Address a) const {
    return lo.x <= a.x && a.x < hi.x && lo.y <= a.y && a.y < hi.y && lo.z <= a.z && a.z < hi.z;
  }
  constexpr bool contains(const Box& b) const {
    return (lo.x <= b.lo.x && b.hi.x <= hi.x && lo.y <= b.lo.y && b.hi.y <= hi.y &&
            lo.z <= b.lo.z && b.hi.z <= hi.z) ||
           b.empty();
  }
  constexpr Box shifted(Address by) const { return {lo + by, hi + by}; }

  /// The rank of `a` among the box's addresses, with x running fastest.
  constexpr Index offset_of(Address a) const {
    return a.x - lo.x + shape().x * (a.y - lo.y + shape().y * (a.z - lo.z));
  }
  constexpr Address address_at(Index offset) const {
    if (offset < shape().x) return {lo.x + offset, lo.y, lo.z};
    const Index row = offset / shape().x;
    return lo + Address{offset % shape().x, row % shape().y, row / shape().y};
  }

  /// Disjoint, non-empty boxes that make up what is left without `hole`.
  std::vector<Box> without(const Box& hole) const;

  friend constexpr bool operator==(const Box&, const Box&) = default;
  friend constexpr Box operator&(const Box& a, const Box& b) {
    return {upper(a.lo, b.lo), lower(a.hi, b.hi)};
  }
};

/// Calls `visit(address)` for each address of `box`, with x running fastest.
template <class Visit> void for_each_address(const Box& box, Visit&& visit) {
  for (Index z = box.lo.z; z < box.hi.z; ++z)
    for (Index y = box.lo.y; y < box.hi.y; ++y)
      for (Index x = box.lo.x; x < box.hi.x; ++x) visit(Address{x, y, z});
}

/// Whether `a` precedes `b` on the Z-order curve. Coordinates must not be negative.
bool z_order_less(Address a, Address b);

std::ostream& operator<<(std::ostream&, Address);

} // namespace hpcweave
