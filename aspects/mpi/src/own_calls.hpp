/// An application, or a library of its, may call MPI itself. Through MPI's profiling interface,
/// those calls join the job that is already running.
#pragma once

namespace hpcweave::mpi {

/// Just after MPI has started.
void watch_own_calls();

/// Whether the call that returns to `caller` is made by MPI, or by a shared library that has asked
/// for its rank. Such code arranges for itself which rank does what.
bool is_rank_aware(const void* caller);

} // namespace hpcweave::mpi
