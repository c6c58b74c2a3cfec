/* Stands for a parallel library, which decides for itself which rank uses a file. */
#include <mpi.h>
#include <stdio.h>

/* One rank writes a number and reads it back, and all get it. */
int through_file(int rank, const char* path) {
  int own = 0, number = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &own);
  if (own == rank) {
    FILE* file = fopen(path, "a+");
    fprintf(file, "%d\n", 40 + rank);
    rewind(file);
    if (fscanf(file, "%d", &number) != 1) number = -1;
    fclose(file);
  }
  MPI_Bcast(&number, 1, MPI_INT, rank, MPI_COMM_WORLD);
  return number;
}

void meet_in_library(void) { MPI_Barrier(MPI_COMM_WORLD); }

void meet_as_fortran_does(void) { PMPI_Barrier(MPI_COMM_WORLD); }
