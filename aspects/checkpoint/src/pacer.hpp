/// Chooses the steps after which tasks meet to see whether any has had a signal, or finds a save
/// due. Meeting after each step would slow short ones, so each kernel has a stride of its own, and
/// a slow kernel never runs at the pace that a quick one has set.
#pragma once

#include <chrono>
#include <cstdint>
#include <unordered_map>

namespace hpcweave::checkpoint {

/// Whole numbers, so that timing a step raises none of the program's floating-point flags.
using Duration = std::chrono::nanoseconds;

class Pacer {
public:
  static constexpr int longest_stride = 256;

  /// Aims at a meeting for each `time` that a kernel runs.
  explicit Pacer(Duration time) : target_(time) {}

  /// Counts a step of `kernel` that took this task `time`, and says whether to meet. The answer
  /// depends only on what all tasks have in common.
  bool meet_after(std::uint64_t kernel, Duration time);
  /// What this task brings to the meeting: the kernel's mean time since its last.
  Duration per_step() const { return last_->time / last_->steps; }
  /// Takes the figure that the tasks have agreed on.
  void met(Duration per_step);
  /// For when what steps cost is about to change.
  void forget() { kernels_.clear(); }

private:
  struct Kernel {
    int stride = 1, steps = 0;
    Duration time{};
  };

  Duration target_;
  std::unordered_map<std::uint64_t, Kernel> kernels_;
  Kernel* last_ = nullptr;
};

} // namespace hpcweave::checkpoint
