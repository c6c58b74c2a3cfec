/// Keeps the times in an index apart, since VTK's readers show nothing at a time that two frames
/// share.
#pragma once

#include <set>

namespace hpcweave::output {

class FrameTimes {
public:
  /// `time`, or if that is taken, the next later one that readers can tell from all others.
  double free_from(double time) const;
  /// Notes that a frame of that `time` is listed at `listed`.
  void take(double time, double listed);

private:
  std::set<double> taken_;
  double last_time_ = 0, last_listed_ = 0;
};

} // namespace hpcweave::output
