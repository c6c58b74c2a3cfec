/// Runs a kernel's summary, and those of the functions that it reaches, as the Interpreter runs
/// their source: order is ignored, and all is run again until no pointer gains a pointee.
#pragma once

#include "program.hpp"

namespace hpcweave::safety {

/// Adds to `verdict` what is wrong with `kernel` in `program`.
void replay(const Effects& kernel, const Program& program, Program::Verdict& verdict);

} // namespace hpcweave::safety
