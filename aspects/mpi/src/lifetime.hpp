/// The job's own calls of MPI_Init and MPI_Finalize. A profiler sees these two, once each. The
/// program's only join the job, which lasts until the process exits.
#pragma once

namespace hpcweave::mpi {

void start_mpi();
void finish_mpi();

} // namespace hpcweave::mpi
