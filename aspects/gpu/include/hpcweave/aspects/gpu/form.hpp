/// The compiled half of the gpu aspect, and what it is told of the program's types.
#pragma once

#include <hpcweave/aspects/gpu/code.hpp>
#include <hpcweave/dsl/device.hpp>
#include <hpcweave/dsl/elementwise.hpp>

namespace hpcweave::gpu {

struct TermType {
  enum class Kind { none, partial, segment, lane, bins };

  Kind kind;
  std::size_t size; ///< of a Partial, or of a bin
  /// Adds one of the device's bins to the host's.
  void (*add_bin)(const std::byte* from, dsl::Table& table, Index bin) = nullptr;
};

/// Device code, and a callable of the program's for it.
struct Call {
  const Code* code;
  const void* callable;
  bool is_copied; ///< see Closure
};

/// One type of sweep.
struct SweepForm {
  const Code* covered;
  const Code* checked; ///< null if it cannot check its reads
  bool is_copied;
  bool is_piecewise;
  std::size_t port_count, table_count;
  std::span<const TermType> terms;
  dsl::Needs (*needs)(const void* sweep);
};

/// What is attached to a SideRule.
struct SideForm {
  Call call;
  std::shared_ptr<const void> change; ///< the callable
};

/// The aspect's own kernels, which are lifted with the program.
struct Services {
  const Code* copy;
  const Code* shift;
};

/// Takes over `steps` runs of `kernel`, or returns false.
bool run(const dsl::AnyKernel& kernel, const SweepForm& form, const Services& services,
         Index steps);
/// Null unless it can run the `routine`.
dsl::Device* device_for(const Code& routine, const Services& services);
/// In the loop over `blocks`: starts them on the device if `run` has opened their step, or does a
/// DSL's work. Returns what the host is to compute, which may include blocks of earlier calls.
BlockRange offload(const BlockRange& blocks);
/// Waits until the device has done all that it was given.
HPCWEAVE_PARALLEL_SAFE void wait();

} // namespace hpcweave::gpu
