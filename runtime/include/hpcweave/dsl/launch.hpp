/// Runs a kernel. It is the one door through which DSLs compute, and so the aspects' main join
/// point. On an Env of one dimension:
///
///   launch(Kernel{env, {reads(u), overwrites(v)}, {}, [](Piece& piece) {
///     for (Index i = 0; i < piece.box.volume(); ++i)
///       piece.out<double>(1)[i] = 2 * piece.in<double>(0)[i];
///   }});
#pragma once

#include <hpcweave/layer/any_kernel.hpp>

namespace hpcweave::dsl {

/// Collective. Builds the plans that `kernel` needs, and runs it `steps` times. If it throws, so
/// does this call on every task, and that step has not happened.
template <class Sweep>
HPCWEAVE_JOIN_POINT void launch(const Kernel<Sweep>& kernel, Index steps = 1) {
  AnyKernel(kernel).run(steps);
}

/// In a function that is marked HPCWEAVE_KEEPS_CALLABLES: whether an aspect has found that copies
/// of the callables that it was handed would do the same at any later time.
HPCWEAVE_JOIN_POINT inline bool is_self_contained() { return false; }

/// For an aspect that keeps a copy of a sweep, and calls that copy's `detach`: has `function` refer
/// to copies of the variables that it has captured by reference, and returns those, or null.
template <class Function>
HPCWEAVE_JOIN_POINT std::shared_ptr<const void> detach(const Function& /*function*/) {
  return nullptr;
}

} // namespace hpcweave::dsl
