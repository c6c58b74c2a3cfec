/// The calls of MPI in which the program itself may wait for another rank. That rank may in turn be
/// waiting for an answer from the Relay, so these poll, and serve the Relay meanwhile.
///
/// Each also tells digests that the network may have written to a table by itself.
#pragma once

#include "channel.hpp"

#include <hpcweave/aspects/mpi.hpp>
#include <hpcweave/weaving/digest_hints.hpp>

namespace hpcweave::mpi {

using Peers = std::vector<int>;

/// Whether a call on it is the program's, and is made where all ranks run the same code.
bool is_programs(MPI_Comm communicator);
/// `rank`, or all if it is MPI_ANY_SOURCE, in the job's numbering. Only the lead needs to know.
Peers in_job(int rank, MPI_Comm communicator);

/// After a test that has returned `code`, and found `is_done`. `awaited` gives the Peers.
int after_test(int code, bool is_done, const auto& awaited, bool is_silent = false) {
  if (!is_in_step()) return code;
  const std::lock_guard lock(channel().mutex());
  if (code != MPI_SUCCESS || is_done) {
    weaving::read_large_containers_again();
    channel().relay().end_wait();
  } else {
    const Peers ranks = awaited();
    channel().relay().serve_in_own_call(channel().count(), {ranks, is_silent});
  }
  return code;
}

/// Calls `test(&is_done)` until that is set.
int poll(const auto& test) {
  for (int is_done = 0;;)
    if (const int code = test(&is_done); code != MPI_SUCCESS || is_done) return code;
}

} // namespace hpcweave::mpi
