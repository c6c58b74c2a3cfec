/// Support for tile.ah: the part that knows a kernel's type or reaches a join point, and so is
/// compiled with the woven program.
#pragma once

#include <hpcweave/aspects/tile/queue.hpp>
#include <hpcweave/dsl/launch.hpp>
#include <hpcweave/tasks.hpp>

namespace hpcweave::tile {

inline Queue& queue() {
  static auto* const instance = new Queue; // outlives global fields
  return *instance;
}

/// While one lives, the callables that a DSL is being handed read only their arguments and what
/// they hold.
class SelfContained {
public:
  SelfContained() { now_ = true; }
  SelfContained(const SelfContained&) = delete;
  ~SelfContained() { now_ = false; }
  static bool now() { return now_; }

private:
  static inline bool now_ = false;
};

/// Takes over `steps` runs of `kernel`, or returns false.
template <class Sweep> bool submit(const dsl::Kernel<Sweep>& kernel, Index steps) {
  const dsl::AnyKernel any(kernel);
  if (steps == 0 || !queue().admits(any)) return false;
  // A replay can end in any step, and the rest are then worth tiling.
  for (; steps > 0 && is_replaying(); --steps) queue().run_alone(any);
  if (steps == 0) return true;

  std::shared_ptr<const void> copy;
  if constexpr (std::is_trivially_destructible_v<Sweep> &&
                requires { requires Sweep::is_detached; })
    if (SelfContained::now()) copy = std::make_shared<Sweep>(kernel.sweep);
  queue().add(any, steps, std::move(copy));
  return true;
}

} // namespace hpcweave::tile
