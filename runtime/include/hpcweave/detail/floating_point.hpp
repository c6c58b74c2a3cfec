/// The floating-point environment, which belongs to a thread, and which the program knows only one
/// of.
#pragma once

#include <atomic>
#include <cfenv>

namespace hpcweave::detail {

/// This thread's flags. hpcweave never calls `fetestexcept`, which layers take for the program's
/// question about the flags of all tasks.
inline int raised_flags() {
  std::fexcept_t flags = 0;
  std::fegetexceptflag(&flags, FE_ALL_EXCEPT);
  return int(flags);
}

/// Lends the mode of the thread that starts an attempt to those that compute its blocks, and brings
/// back the flags that they raise.
class SharedFloatingPoint {
public:
  /// A warm-up runs without traps.
  void start_attempt(bool warm_up);
  /// On each thread, before its blocks and after them.
  void enter() const;
  void leave();
  /// On the starting thread, which then has its earlier flags and, if `counts`, the blocks' too.
  void finish_attempt(bool counts);

private:
  femode_t program_mode_{}, kernel_mode_{};
  bool warm_up_ = false;
  int earlier_flags_ = 0;
  std::atomic<int> raised_ = 0;
};

/// While one lives, its thread computes in the default mode, and the flags that it raises are lost.
/// It is for arithmetic that the serial program lacks, such as weighing blocks.
class OwnArithmetic {
public:
  OwnArithmetic() {
    std::fegetenv(&program_);
    std::fesetenv(FE_DFL_ENV);
  }
  OwnArithmetic(const OwnArithmetic&) = delete;
  ~OwnArithmetic() { std::fesetenv(&program_); }

private:
  std::fenv_t program_;
};

} // namespace hpcweave::detail
