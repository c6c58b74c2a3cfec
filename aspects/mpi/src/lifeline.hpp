/// Ends a job that has lost a host.
///
/// MPI waits for ever for a rank whose host has died or been cut off, and no time limit on a wait
/// could tell that from a rank that is busy. But a busy host's kernel still answers TCP's probes.
/// So a thread has those sent on the connections to the job's other hosts, and watches for answers.
#pragma once

#include <mpi.h>

namespace hpcweave::mpi {

/// Collective. `node` holds the ranks of this host. Does nothing if that is all of them.
void watch_hosts(MPI_Comm world, MPI_Comm node);

} // namespace hpcweave::mpi
