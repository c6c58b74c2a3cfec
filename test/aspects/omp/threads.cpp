// Threads default to a rank's share of the cores, and live only inside the loop over blocks.
// RUN: hpcweave-c++ --aspects=mpi,omp %s -o %t
// RUN: nproc > %t.cores
// RUN: %t | cat %t.cores - | FileCheck %s --check-prefixes=ALONE,CHECK
// RUN: %mpirun -n 2 %t | cat %t.cores - | FileCheck %s --check-prefixes=UNBOUND,CHECK
// RUN: env OMP_NUM_THREADS=3 %t throw | FileCheck %s --check-prefixes=THREE,CHECK
// RUN: env OMP_NUM_THREADS=4 mpirun --bind-to core -n 1 %t 2>&1 | FileCheck %s --check-prefix=CROWDED
// RUN: env OMP_PROC_BIND=true mpirun --bind-to none -n 1 %t 2>&1 | cat %t.cores - \
// RUN:   | FileCheck %s --check-prefix=ALONE
//
// A profiler sees MPI start and end, and an MPI that cannot serve threads is refused.
// RUN: mpicc -shared -fPIC %S/Inputs/profiler.c -o %t.so
// RUN: %mpirun -n 2 env LD_PRELOAD=%t.so %t | FileCheck %s --check-prefixes=CHECK,PROFILED
// RUN: not env LD_PRELOAD=%t.so NO_THREADS=1 OMP_NUM_THREADS=2 %t 2>&1 | FileCheck %s --check-prefix=SINGLE
// SINGLE: error: this MPI does not offer MPI_THREAD_SERIALIZED, which 2 threads need
//
// ALONE:      [[#CORES:]]
// ALONE-NEXT: [[#CORES]] threads
// UNBOUND:      [[#CORES:]]
// UNBOUND-NEXT: [[#max(div(CORES,2),1)]] threads
// THREE: 3 threads, 3 computed
// CROWDED: hpcweave: each rank has 4 threads on {{[12]}} core{{.*}} --map-by slot:PE=
// CROWDED-NOT: hpcweave:
#include <hpcweave/sgrid.hpp>

#include <omp.h>

#include <cstdio>

using namespace hpcweave::sgrid;

HPCWEAVE_PARALLEL_SAFE int this_thread() { return omp_get_thread_num(); }

int main(int argc, char** /*argv*/) {
  const Grid<1> grid({60}, {.block = {2}});
  Field<int, 1> thread(grid, "thread");
  double time = 0;
  for (int step = 0; step < 4; ++step) {
    thread.fill([](Cell) { return this_thread(); });
    time += 0.25;
  }
  std::printf("%d threads, %d computed\ntime %g\n", omp_get_max_threads(), thread.at(59) + 1, time);
  // CHECK: time 1{{$}}
  // CHECK-NOT: time
  // PROFILED: profiled 1 start on 2 ranks

  if (argc == 1) return 0;
  try {
    thread.fill([](Cell cell) -> int { throw cell.i / 2; });
  } catch (Index block) {
    std::printf("caught from block %ld\n", long(block));
    // THREE: caught from block 0
  }
}
