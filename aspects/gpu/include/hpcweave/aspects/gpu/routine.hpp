/// Device code for the routines of dsl/device.hpp.
#pragma once

#include <hpcweave/aspects/gpu/lift.hpp>
#include <hpcweave/dsl/device.hpp>

namespace hpcweave::gpu {

template <class Work> void routine_entry(const RoutineJob& job, const Work& work) {
  static_assert(Closure<Work>::is_copied, "a routine's work must be small, and plain data");
  if (warp() >= job.run_count) return;
  const ItemRun run = on_device<const ItemRun>(job.runs)[warp()];
  if (lane() < run.count) work(Index{run.block}, Index{run.first} + lane());
}

} // namespace hpcweave::gpu

template <class T> T& hpcweave::dsl::DeviceArray<T>::operator[](Index index) const {
  return gpu::on_device<T>(address)[index];
}
