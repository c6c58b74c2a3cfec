/// What a DSL must know of a run that goes on from a checkpoint.
#pragma once

namespace hpcweave::dsl {

/// Set before any Env is made if the run began in version 1 of the format. Such a file does not say
/// where its blocks end, so they must be cut as they were then.
inline bool began_in_version_1 = false;

} // namespace hpcweave::dsl
