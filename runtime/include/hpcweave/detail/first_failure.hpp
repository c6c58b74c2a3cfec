/// The exception that a serial run of a step would have met first: that of the lowest block.
#pragma once

#include <hpcweave/block.hpp>

#include <atomic>
#include <exception>
#include <limits>
#include <mutex>

namespace hpcweave::detail {

class FirstFailure {
public:
  /// A block and the task that computed it, in one word that sorts by block.
  using Place = std::int64_t;
  static constexpr Place nowhere = std::numeric_limits<Place>::max();

  void clear() { adopt(nowhere); }
  /// From any thread.
  void record(BlockId block, int task, std::exception_ptr exception) {
    const std::lock_guard lock(mutex_);
    const Place place = Place{block} << 32 | task;
    if (place >= place_) return;
    place_ = place;
    exception_ = std::move(exception);
  }
  /// Takes over the first place of all tasks. The exception stays only on the task that threw it.
  void adopt(Place place) {
    if (place == this->place()) return;
    place_ = place;
    exception_ = nullptr;
  }
  void adopt(std::exception_ptr exception) { exception_ = std::move(exception); }

  Place place() const { return place_.load(std::memory_order_relaxed); }
  bool comes_before(BlockId block) const { return place() >> 32 < block; }
  int task() const { return int(place() & std::numeric_limits<int>::max()); }
  const std::exception_ptr& exception() const { return exception_; }

private:
  std::mutex mutex_;
  std::atomic<Place> place_ = nowhere;
  std::exception_ptr exception_;
};

} // namespace hpcweave::detail
