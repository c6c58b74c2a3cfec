// The linker takes this file from the library only if the optimiser has left a call of
// `leave_early` in the program. So nothing else may be defined here.
#include "early_exit.hpp"

#include <hpcweave/env.hpp>

namespace hpcweave {
namespace {

[[gnu::constructor(101)]] void announce() { detail::is_early_exit_linked = true; }

} // namespace

void BlockRange::leave_early(Env& env, const Block& block, std::size_t range_size) noexcept {
  leave(env);
  if (std::uncaught_exceptions() == 0) return;
  detail::left_block = block.id;
  // No other thread has blocks, and the exception may be on its way past `refresh`.
  if (env.step().is_running() && range_size == env.attempted_.size()) env.step().interrupt();
}

} // namespace hpcweave
