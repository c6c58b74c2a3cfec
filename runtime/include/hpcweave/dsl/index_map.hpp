/// How the addresses of one index space correspond to those of another.
#pragma once

#include <hpcweave/geometry.hpp>

namespace hpcweave::dsl {

/// On each axis, sends the index `i` to `(i * times + plus) / over`, rounded down.
struct IndexMap {
  static constexpr Index greatest_factor = 1 << 16, greatest_plus = Index{1} << 40;

  Address times = ones, over = ones, plus{};

  /// Throws unless all factors are from 1 to their limit, and `plus` is within its own.
  void check() const;

  Address operator()(Address address) const {
    for (int axis = 0; axis < 3; ++axis)
      address[axis] = floor_divide(address[axis] * times[axis] + plus[axis], over[axis]);
    return address;
  }
  /// The least box that holds the image of each address of `box`.
  Box operator()(const Box& box) const;
  /// The addresses whose images are in `box`.
  Box preimage(const Box& box) const;

  friend bool operator==(const IndexMap&, const IndexMap&) = default;

private:
  static Index floor_divide(Index n, Index by) { return (n < 0 ? n - by + 1 : n) / by; }
};

} // namespace hpcweave::dsl
