// A tool on MPI's profiling interface, which also poses as an MPI without threads if asked to.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int starts = 0;

int MPI_Init(int* argc, char*** argv) {
  ++starts;
  return PMPI_Init(argc, argv);
}

int MPI_Query_thread(int* provided) {
  *provided = MPI_THREAD_SINGLE;
  return getenv("NO_THREADS") ? MPI_SUCCESS : PMPI_Query_thread(provided);
}

int MPI_Finalize(void) {
  int one = 1, ranks = 0, rank = 0;
  PMPI_Allreduce(&one, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) printf("profiled %d start on %d ranks\n", starts, ranks);
  return PMPI_Finalize();
}
