/// Finds by their times the fastest way to run one kind of chain.
///
/// A guess picks the first way. Another is tried once the time that it might have saved so far
/// would pay for its trial, and that price doubles each time. So a short run spends nothing on
/// trials, and a long one ends up with the best way, even if some timings were disturbed.
#pragma once

#include <limits>
#include <optional>
#include <span>
#include <vector>

namespace hpcweave::tile {

/// Work is in any one unit, and a pace is in seconds for each of those.
class Tuner {
public:
  /// What one way would do with the kernels in hand.
  struct Offer {
    double work = 0;        ///< of the least that makes a fair trial; zero if it has no offer
    double hope = 0;        ///< for its pace
    bool is_likely = false; ///< to win, so that its first trial need not wait
  };

  /// The ways are the same in each call, and `first` is the one to start with.
  std::size_t choose(std::span<const Offer> offers, std::size_t first);
  std::size_t chosen() const { return chosen_; }
  /// That of the chosen way; infinite until it has been timed.
  double pace() const { return ways_.empty() ? untimed : ways_[chosen_].pace; }
  /// Whether the chosen way is to be timed.
  bool is_on_trial() const { return timings_due_ > 0; }
  /// After the chosen way has run.
  void record(double work, std::optional<double> seconds);

private:
  /// The first run of a way also sets it up.
  static constexpr int timings_in_trial = 2;
  static constexpr double untimed = std::numeric_limits<double>::infinity();

  struct Way {
    double pace = untimed; ///< the best that it has shown
    double work_since_trial = 0;
    double price = timings_in_trial; ///< of a trial, over the work of its offer
  };

  bool is_due(const Way& other, const Offer& offer) const;

  std::vector<Way> ways_;
  std::size_t chosen_ = 0;
  int timings_due_ = timings_in_trial;
  bool has_challenger_ = false;
};

} // namespace hpcweave::tile
