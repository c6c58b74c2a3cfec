/// Support for omp.ah. It makes no OpenMP call, so it links with any compiler's OpenMP library.
#pragma once

namespace hpcweave::omp {

/// The number of threads to use: `requested` if OMP_NUM_THREADS is set, else this process's fair
/// share of its `cores`. Says so on stderr if the launcher's binding wastes the machine.
int choose_threads(int requested, int cores);

} // namespace hpcweave::omp
