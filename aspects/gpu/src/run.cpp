// Takes the steps of a launch, and hands their loops over blocks to the device.
#include "attempt.hpp"
#include "takeover.hpp"

#include <hpcweave/layer/counters.hpp>

namespace hpcweave::gpu {
namespace {

void tell_profile(std::source_location site, const char* obstacle) {
  if (steps_are_timed)
    remark(site, obstacle ? std::string("gpu: on the host, as ") + obstacle : "gpu: on the device");
}

} // namespace

bool run(const dsl::AnyKernel& kernel, const SweepForm& form, const Services& lifted, Index steps) {
  if (detail::Alone::is_in_kernel()) return false;
  const std::source_location site = kernel.declared.site;
  device::open();
  for (const Code* code : {form.covered, lifted.copy, lifted.shift}) {
    if (code->ptx) continue;
    tell_profile(site, code->obstacle);
    return false;
  }
  services = lifted;

  Env& env = *kernel.declared.range.env;
  dsl::Launcher launcher(kernel, dsl::Launcher::Loop::elsewhere);
  for (Index done = 0; done < steps;) {
    launcher.begin();
    Attempt attempt(launcher, kernel, form);
    const Takeover takeover([&](const BlockRange& blocks) {
      return &blocks.env() == &env && !env.step().is_warm_up() ? attempt.take(blocks) : blocks;
    });
    const bool committed = env.attempt([&](const Block& block) { launcher.compute(block); });
    launcher.end(committed);
    if (committed) ++done;
    if (attempt.has_started())
      tell_profile(site, attempt.obstacle() ? attempt.obstacle()->text.c_str() : nullptr);
  }
  return true;
}

BlockRange offload(const BlockRange& blocks) {
  return Takeover::now && !blocks.empty() ? Takeover::now->take(blocks) : blocks;
}

} // namespace hpcweave::gpu
