#include "frame_times.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace hpcweave::output {
namespace {

/// The Xdmf2 reader takes times that are this close for one.
constexpr double resolution = std::numeric_limits<double>::epsilon();

} // namespace

double FrameTimes::free_from(double time) const {
  // Times that are all tiny are the program's choice of units, and no accident of rounding.
  const double reach = std::min(2 * resolution, 1e-9 * std::abs(time));
  const auto is_taken = [&](double candidate) {
    const auto next = taken_.lower_bound(candidate - reach);
    return next != taken_.end() && *next <= candidate + reach;
  };
  double listed = time == last_time_ ? last_listed_ : time;
  while (is_taken(listed)) listed += 8 * resolution * std::max(1.0, std::abs(listed));
  return listed;
}

void FrameTimes::take(double time, double listed) {
  taken_.insert(listed);
  last_time_ = time;
  last_listed_ = listed;
}

} // namespace hpcweave::output
