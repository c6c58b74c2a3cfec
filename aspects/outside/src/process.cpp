// What a process has to itself, though the serial program has only one.
#include "ask.hpp"

#include <hpcweave/aspects/outside.hpp>
#include <hpcweave/detail/floating_point.hpp>

namespace hpcweave::outside {

void share_flags() {
  if (has_no_layers() || !is_main_thread) return;
  if (ranks != nullptr) ranks->merge_flags();
  int raised = 0;
  share("fetestexcept", {place_of(raised)}, [&] { raised = detail::raised_flags(); });
  fesetexcept(raised);
}

void before_hasty_exit(int status) {
  if (ranks != nullptr && is_main_thread && !is_forked_child()) ranks->leave(status);
}

} // namespace hpcweave::outside
