// A file that only one rank opens is that rank's, in a shared library, a static one or the program.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: mpicc -fPIC -c %S/Inputs/rank_aware.c && mpicc -shared rank_aware.o -o rank_aware.so
// RUN: hpcweave-c++ --aspects=mpi -c %s -o app.o
// DEFINE: %{check} = rm -f *.txt; timeout 60 %mpirun -n 3 ./app | grep 'sum 123' && \
// DEFINE:   cat 0.txt 1.txt 2.txt own.txt waits.txt all.txt | FileCheck %s --match-full-lines
// RUN: hpcweave-c++ --aspects=mpi app.o %t/rank_aware.so -o app && %{check}
// RUN: hpcweave-c++ --aspects=mpi app.o rank_aware.o -o app && %{check}
// CHECK:      40
// CHECK-NEXT: 41
// CHECK-NEXT: 42
// CHECK-NEXT: from 2
// CHECK-NEXT: waitall
// CHECK-NEXT: ssend
// CHECK-NEXT: subset
// CHECK-NEXT: chain
// CHECK-NEXT: neighbours
// CHECK-NEXT: fence
// CHECK-NEXT: exposure
// CHECK-NEXT: file
// CHECK-NEXT: library
// CHECK-NEXT: fortran
// CHECK-NEXT: from all
// CHECK-NOT:  {{.}}
#include <hpcweave/sgrid.hpp>

#include <mpi.h>
#include <unistd.h>

#include <fstream>

extern "C" int through_file(int rank, const char* path);
extern "C" void meet_in_library();
extern "C" void meet_as_fortran_does();

void note(bool is_this_rank, const char* line) {
  if (is_this_rank) std::ofstream("waits.txt", std::ios::app) << line << '\n';
}

/// Rank 1 opens a file alone while the lead waits for it.
void wait_in_other_calls(int rank) {
  int value = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  note(rank == 1, "waitall");
  if (rank == 0) MPI_Irecv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
  if (rank == 1) MPI_Isend(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
  MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);

  note(rank == 1, "ssend");
  if (rank == 0) MPI_Ssend(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
  if (rank == 1) MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

  MPI_Comm pair = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank / 2, 0, &pair);
  note(rank == 1, "subset");
  MPI_Scan(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, pair);

  // The lead waits for rank 2, and that for rank 1.
  note(rank == 1, "chain");
  if (rank != 1) MPI_Recv(&value, 1, MPI_INT, (rank + 2) % 3, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank != 0) MPI_Send(&value, 1, MPI_INT, (rank + 1) % 3, 0, MPI_COMM_WORLD);
}

void wait_in_windows_and_files(int rank) {
  const int size = 3, is_periodic = 1;
  int values[2] = {};
  MPI_Comm ring = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &is_periodic, 0, &ring);
  note(rank == 1, "neighbours");
  MPI_Neighbor_allgather(&rank, 1, MPI_INT, values, 1, MPI_INT, ring);

  MPI_Win window = MPI_WIN_NULL;
  int* first = nullptr;
  MPI_Win_allocate(sizeof rank, 1, MPI_INFO_NULL, ring, static_cast<void*>(&first), &window);
  note(rank == 1, "fence");
  MPI_Win_fence(MPI_MODE_NOSUCCEED, window);

  const int other = 1 - rank;
  MPI_Group all = MPI_GROUP_NULL, partner = MPI_GROUP_NULL;
  MPI_Comm_group(ring, &all);
  if (rank < 2) MPI_Group_incl(all, 1, &other, &partner);
  note(rank == 1, "exposure");
  if (rank == 0) MPI_Win_post(partner, 0, window), MPI_Win_wait(window);
  if (rank == 1) MPI_Win_start(partner, 0, window), MPI_Win_complete(window);
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
  MPI_Win_unlock(0, window);
  MPI_Win_free(&window);

  MPI_File file = MPI_FILE_NULL;
  MPI_File_open(ring, "ranks.bin", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  note(rank == 1, "file");
  MPI_File_write_at_all(file, rank * sizeof rank, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&file);

  note(rank == 1, "library");
  meet_in_library();
  note(rank == 1, "fortran");
  meet_as_fortran_does();
}

/// Rank 0 waits for a lock of rank 2's, and rank 1 for rank 0's clock. So does rank 2, if `is_stuck`.
void wait_for_lock(int rank, bool is_stuck) {
  MPI_Win window = MPI_WIN_NULL;
  int* first = nullptr;
  MPI_Win_allocate(sizeof rank, 1, MPI_INFO_NULL, MPI_COMM_WORLD, static_cast<void*>(&first),
                   &window);
  if (rank == 2) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 2, 0, window);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 2, 0, window);
  if (rank == 2) is_stuck ? void(MPI_Wtime()) : void(sleep(2));
  if (rank != 1) MPI_Win_unlock(2, window);
  MPI_Wtime();
  MPI_Win_free(&window);
}

int main(int argc, char** argv) {
  using namespace hpcweave::sgrid;
  int rank = 0;
  // RUN: export HPCWEAVE_MPI_STALEMATE_SECONDS=1
  // RUN: timeout 60 %mpirun -n 3 ./app slow
  // RUN: %root/test/Inputs/fails-in-time %mpirun -n 3 ./app stuck | FileCheck %s --check-prefix=STUCK
  // STUCK: error: no rank has gone on for 1 seconds{{.*}} uses a file or a clock{{.*}} MPI_Barrier
  if (argc > 1) {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    wait_for_lock(rank, argv[1] == std::string("stuck"));
    return 0;
  }
  const Grid<1> grid({12}, {.block = {2}});
  Field<double, 1> u(grid, "u");
  for (int owner = 0; owner < 3; ++owner) {
    const int number = through_file(owner, (std::to_string(owner) + ".txt").c_str());
    u.update([number](auto u) { return u(0) + number; });
  }
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 2) std::ofstream("own.txt", std::ios::app) << "from 2\n";
  // The lead waits for the rank that opens the file.
  if (rank == 2) MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  if (int sent = 0; rank == 0) MPI_Recv(&sent, 1, MPI_INT, 2, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  wait_in_other_calls(rank);
  wait_in_windows_and_files(rank);
  std::ofstream("all.txt", std::ios::app) << "from all\n";
  std::printf("sum %g\n", u.at(11));
}
