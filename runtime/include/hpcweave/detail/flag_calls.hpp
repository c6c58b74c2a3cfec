/// The runtime stands in for `fetestexcept` and `feclearexcept`, so that a layer can bring the
/// floating-point flags up to date whoever calls those. Each hook is null until its layer sets it.
#pragma once

namespace hpcweave::detail {

/// Runs the kernels that this thread has put off.
extern thread_local void (*finish_kernels)();
/// Raises the flags of other tasks' blocks, for the test that returns to `caller`.
extern void (*merge_flags)(const void* caller);

} // namespace hpcweave::detail
