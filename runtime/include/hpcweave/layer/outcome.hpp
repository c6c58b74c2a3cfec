/// What the blocks of one attempt report besides their results. A layer that divides blocks among
/// tasks merges all tasks' outcomes before `refresh` acts on them.
#pragma once

#include <hpcweave/detail/first_failure.hpp>
#include <hpcweave/parallel_safe.hpp>

namespace hpcweave::detail {

class Outcome {
public:
  void start_step() { notes_.clear(); }
  /// Adds `count` words of notes, all zero, and returns the index of the first.
  std::size_t add_notes(std::size_t count) {
    notes_.resize(notes_.size() + count);
    return notes_.size() - count;
  }
  /// Notes stay.
  void start_attempt() {
    missed_.store(false, std::memory_order_relaxed);
    failure_.clear();
  }

  // On any thread.

  HPCWEAVE_PARALLEL_SAFE void miss() { missed_.store(true, std::memory_order_relaxed); }
  HPCWEAVE_PARALLEL_SAFE bool missed() const { return missed_.load(std::memory_order_relaxed); }
  HPCWEAVE_PARALLEL_SAFE void note(std::size_t index, std::uint64_t bits) {
    const std::atomic_ref word(notes_[index]);
    if (bits & ~word.load(std::memory_order_relaxed))
      word.fetch_or(bits, std::memory_order_relaxed);
  }
  FirstFailure& failure() { return failure_; }
  bool failed() const { return failure_.place() != FirstFailure::nowhere; }

  std::span<const std::uint64_t> notes() const { return notes_; }

private:
  std::atomic<bool> missed_ = false;
  FirstFailure failure_;
  std::vector<std::uint64_t> notes_;
};

} // namespace hpcweave::detail
