/// A line on standard error with the rate and the time left, for loops that take over two seconds.
///
///   for (Index step : progress(steps)) ...
///   for (Progress line(end); line.at(time) < end; time += dt) ...
///
/// It shows on a terminal only, unless HPCWEAVE_PROGRESS is `on` or `off`, and is erased at the
/// end.
#pragma once

#include <hpcweave/geometry.hpp>

#include <string>

namespace hpcweave {

class Progress {
public:
  /// For a loop whose position, such as the simulated time, goes from `start` to `end`.
  explicit Progress(double end, double start = 0);
  Progress(const Progress&) = delete;
  ~Progress();

  /// Call it before each step. Returns `position`.
  double at(double position) {
    if (enabled_) report(position);
    return position;
  }

private:
  // Compiled, not inline: `mpi` makes the clock reads of woven code collective.
  void report(double position);

  double start_, end_, began_, last_shown_ = 0;
  Index steps_ = 0;
  bool enabled_;
};

namespace detail {

std::string progress_line(double fraction, Index steps, double seconds);

class CountedSteps {
public:
  struct Iterator {
    Progress* line;
    Index step;

    Index operator*() const {
      line->at(double(step));
      return step;
    }
    void operator++() { ++step; }
    bool operator!=(Index end) const { return step < end; }
  };

  explicit CountedSteps(Index steps) : line_(double(steps)), steps_(steps) {}
  Iterator begin() { return {&line_, 0}; }
  Index end() const { return steps_; }

private:
  Progress line_;
  Index steps_;
};

} // namespace detail

/// The numbers from 0 up to, but not including, `steps`.
inline detail::CountedSteps progress(Index steps) { return detail::CountedSteps(steps); }

} // namespace hpcweave
