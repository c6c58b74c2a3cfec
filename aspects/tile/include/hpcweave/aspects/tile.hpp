/// Support for tile.ah: the part that knows a kernel's type or reaches a join point, and so is
/// compiled with the woven program.
#pragma once

#include <hpcweave/aspects/tile/queue.hpp>
#include <hpcweave/tasks.hpp>

namespace hpcweave::tile {

class WovenSteps final : public Steps {
public:
  void build(Plan& plan, const BlockTask<std::vector<Transfer>>& transfers_of) const override {
    plan.build([&](const Block& block) { return transfers_of(block); });
  }
  void warm_up(Env& env, const BlockTask<void>& task) const override {
    env.run<true>([&](const Block& block) { task(block); });
  }
  bool attempt(Env& env, const BlockTask<void>& task) const override {
    for (const Block& block : env.get_blocks()) env.step().compute(block, task);
    return env.refresh();
  }
};

inline Queue& queue() {
  static auto* const instance = new Queue(std::make_unique<WovenSteps>()); // outlives global fields
  return *instance;
}

/// While one lives, the kernel being called is known to read only its fields and what it holds.
class SelfContained {
public:
  SelfContained() { now_ = true; }
  SelfContained(const SelfContained&) = delete;
  ~SelfContained() { now_ = false; }
  static bool now() { return now_; }

private:
  static inline bool now_ = false;
};

/// Takes over `steps` runs of `call`, whose kernel is `kernel`, or returns false.
template <class Kernel> bool submit(const Call& call, const Kernel& kernel, Index steps) {
  if (steps == 0 || !queue().admits(call)) return false;
  const auto run_plainly = [](const Call& made, Index count) {
    sgrid::detail::launch(made, *static_cast<const Kernel*>(made.kernel), count);
  };

  // A replay can end in any step, and the rest are then worth tiling.
  for (; steps > 0 && is_replaying(); --steps) {
    const Queue::Bypass bypass(queue());
    run_plainly(call, 1);
  }
  if (steps == 0) return true;

  // The dry run must see the values that the kernel will.
  if (!sgrid::detail::Pass(call).is_known()) queue().flush("a kernel runs for the first time");
  sgrid::detail::Pass(call).footprint();

  std::shared_ptr<const void> copy;
  if constexpr (std::is_trivially_destructible_v<Kernel> && std::is_copy_constructible_v<Kernel>)
    if (SelfContained::now()) copy = std::make_shared<Kernel>(kernel);
  queue().add(std::make_unique<Job>(call, steps, std::move(copy), +run_plainly));
  return true;
}

} // namespace hpcweave::tile
