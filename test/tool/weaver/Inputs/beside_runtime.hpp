// No unit that is not woven can have this closure, so it may be given more members.
#pragma once

#include <hpcweave/env.hpp>

inline auto nested(double h) {
  constexpr double w = 64;
  return [=](auto u) { return [&] { return w * u; }() - h; };
}
