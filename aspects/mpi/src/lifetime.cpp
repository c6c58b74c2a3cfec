#include "lifetime.hpp"

#include "stand_ins.hpp"

#include <hpcweave/aspects/mpi.hpp>

namespace hpcweave::mpi {
namespace {

thread_local bool is_own_call = false;

} // namespace

void start_mpi() {
  int started = 0;
  MPI_Initialized(&started);
  is_own_call = true;
  if (!started) MPI_Init(nullptr, nullptr);
  is_own_call = false;
}

void finish_mpi() {
  is_own_call = true;
  MPI_Finalize();
  is_own_call = false;
}

} // namespace hpcweave::mpi

using hpcweave::mpi::is_own_call, hpcweave::mpi::is_profiled;

extern "C" {

[[gnu::weak]] int MPI_Init(int* argc, char*** argv) {
  if (is_own_call && is_profiled("MPI_Init")) return HPCWEAVE_NEXT(MPI_Init)(argc, argv);
  return PMPI_Init(argc, argv);
}

int PMPI_Init(int* argc, char*** argv) {
  int provided = 0;
  return PMPI_Init_thread(argc, argv, MPI_THREAD_SERIALIZED, &provided);
}

[[gnu::weak]] int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  return PMPI_Init_thread(argc, argv, required, provided);
}

int PMPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  if (is_own_call) return HPCWEAVE_REAL(MPI_Init_thread)(argc, argv, required, provided);
  hpcweave::mpi::task();
  return MPI_Query_thread(provided);
}

[[gnu::weak]] int MPI_Finalize() {
  if (is_own_call && is_profiled("MPI_Finalize")) return HPCWEAVE_NEXT(MPI_Finalize)();
  return PMPI_Finalize();
}

int PMPI_Finalize() { return is_own_call ? HPCWEAVE_REAL(MPI_Finalize)() : MPI_SUCCESS; }

} // extern "C"
