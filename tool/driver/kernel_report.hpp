/// `hpcweave-c++ --report`: compiles each C++ source once more, and prints what became of its
/// kernels.
#pragma once

#include "build_plan.hpp"

namespace hpcweave::driver {

/// After a build that has succeeded, and whose woven sources are still in `scratch`.
void report_kernels(const Build& build, const std::filesystem::path& scratch);

} // namespace hpcweave::driver
