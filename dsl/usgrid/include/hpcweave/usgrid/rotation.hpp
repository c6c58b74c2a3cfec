/// A rotation in space, such as that between the two ends of a period.
#pragma once

#include <hpcweave/vec.hpp>

namespace hpcweave::usgrid {

struct Rotation {
  Vec3 rows[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

  constexpr Rotation inverse() const {
    const auto column = [&](int j) { return Vec3{rows[0][j], rows[1][j], rows[2][j]}; };
    return {{column(0), column(1), column(2)}};
  }
  friend constexpr Vec3 operator*(const Rotation& turn, const Vec3& v) {
    return {dot(turn.rows[0], v), dot(turn.rows[1], v), dot(turn.rows[2], v)};
  }
};

} // namespace hpcweave::usgrid
