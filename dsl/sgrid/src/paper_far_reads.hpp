/// Whether a kernel in the paper's spelling can read beyond its ring.
#pragma once

namespace hpcweave::sgrid::detail {

inline constinit bool are_far_reads_linked = false;

} // namespace hpcweave::sgrid::detail
