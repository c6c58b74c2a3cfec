#include <hpcweave/detail/floating_point.hpp>

namespace hpcweave::detail {
namespace {

/// Clearing flags is slow, and seldom needed. `feclearexcept` is the program's; see flag_calls.hpp.
void clear_flags_but(int kept) {
  const std::fexcept_t none = 0;
  if (const int others = raised_flags() & ~kept) std::fesetexceptflag(&none, others);
}

} // namespace

void SharedFloatingPoint::start_attempt(bool warm_up) {
  warm_up_ = warm_up;
  earlier_flags_ = raised_flags();
  raised_.store(0, std::memory_order_relaxed);
  fegetmode(&program_mode_);
  kernel_mode_ = program_mode_;
  if (!warm_up) return;
  fedisableexcept(FE_ALL_EXCEPT);
  fegetmode(&kernel_mode_);
}

void SharedFloatingPoint::enter() const {
  clear_flags_but(earlier_flags_);
  fesetmode(&kernel_mode_);
}

void SharedFloatingPoint::leave() {
  if (const int flags = raised_flags() & ~earlier_flags_)
    raised_.fetch_or(flags, std::memory_order_relaxed);
}

void SharedFloatingPoint::finish_attempt(bool counts) {
  const int raised = counts ? raised_.load(std::memory_order_relaxed) : 0;
  clear_flags_but(earlier_flags_ | raised);
  if (raised != 0) fesetexcept(raised);
  if (warm_up_) fesetmode(&program_mode_);
}

} // namespace hpcweave::detail
