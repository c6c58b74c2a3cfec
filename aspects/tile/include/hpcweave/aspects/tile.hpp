/// Support for tile.ah: the part that knows a kernel's type or reaches a join point, and so is
/// compiled with the woven program.
#pragma once

#include <hpcweave/aspects/tile/queue.hpp>
#include <hpcweave/aspects/tile/remarks.hpp>
#include <hpcweave/dsl/launch.hpp>
#include <hpcweave/tasks.hpp>

namespace hpcweave::tile {

inline Queue& queue() {
  static auto* const instance = new Queue; // outlives global fields
  return *instance;
}

/// Says something of the callables that a DSL is being handed, for as long as one lives.
template <class Property> class Callables {
public:
  Callables() { now_ = true; }
  Callables(const Callables&) = delete;
  ~Callables() { now_ = false; }
  static bool now() { return now_; }

private:
  static inline bool now_ = false;
};
/// They read only their arguments and what they hold.
using SelfContained = Callables<struct ReadOwnValues>;
/// They also read variables that they have captured by reference.
using Detachable = Callables<struct ReadCapturedValues>;

/// A copy of `sweep` that will do the same at any later time, if there can be one.
template <class Sweep>
std::shared_ptr<const void> lasting_copy([[maybe_unused]] const Sweep& sweep) {
  if constexpr (std::is_trivially_destructible_v<Sweep> &&
                requires { requires Sweep::is_detached; }) {
    if (SelfContained::now()) return std::make_shared<Sweep>(sweep);
    if constexpr (requires { &Sweep::detach; }) {
      if (!Detachable::now()) return nullptr;
      const auto copy =
          std::make_shared<std::pair<Sweep, std::shared_ptr<const void>>>(sweep, nullptr);
      copy->second = copy->first.detach();
      if (copy->second) return {copy, &copy->first};
    }
  }
  return nullptr;
}

/// Takes over `steps` runs of `kernel`, or returns false.
template <class Sweep> bool submit(const dsl::Kernel<Sweep>& kernel, Index steps) {
  remark_on_launch<Sweep>();
  const dsl::AnyKernel any(kernel);
  if (steps == 0 || !queue().admits(any)) return false;
  // A replay can end in any step, and the rest are then worth tiling.
  for (; steps > 0 && is_replaying(); --steps) queue().run_alone(any);
  if (steps == 0) return true;

  queue().add(any, steps, tile::lasting_copy(kernel.sweep));
  return true;
}

} // namespace hpcweave::tile
