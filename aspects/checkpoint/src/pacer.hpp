/// Chooses the steps after which tasks meet to see whether any has had a signal, or finds a save
/// due. Meeting after each step would slow short ones, so each kernel has a stride of its own, and
/// a slow kernel never runs at the pace that a quick one has set.
#pragma once

#include <cstdint>
#include <unordered_map>

namespace hpcweave::checkpoint {

class Pacer {
public:
  static constexpr int longest_stride = 256;

  /// Aims at a meeting for each `seconds` that a kernel runs.
  explicit Pacer(double seconds) : target_(seconds) {}

  /// Counts a step of `kernel` that took this task `seconds`, and says whether to meet. The answer
  /// depends only on what all tasks have in common.
  bool meet_after(std::uint64_t kernel, double seconds);
  /// What this task brings to the meeting: the kernel's mean time since its last.
  double seconds_per_step() const { return last_->seconds / last_->steps; }
  /// Takes the figure that the tasks have agreed on.
  void met(double seconds_per_step);
  /// For when what steps cost is about to change.
  void forget() { kernels_.clear(); }

private:
  struct Kernel {
    int stride = 1, steps = 0;
    double seconds = 0;
  };

  double target_;
  std::unordered_map<std::uint64_t, Kernel> kernels_;
  Kernel* last_ = nullptr;
};

} // namespace hpcweave::checkpoint
