#include "cores.hpp"

#include "stand_ins.hpp"

#include <hpcweave/settings.hpp>

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

// Null in a program without OpenMP.
extern "C" {
[[gnu::weak]] int omp_get_num_places();
[[gnu::weak]] int omp_get_place_num_procs(int place);
[[gnu::weak]] void omp_get_place_proc_ids(int place, int* cores);
}

namespace hpcweave::mpi {
namespace {

/// With OMP_PROC_BIND, this thread has been bound to the first of them before the program starts.
cpu_set_t cores_of_process() {
  cpu_set_t all{};
  sched_getaffinity(0, sizeof all, &all);
  for (int place = 0; omp_get_num_places && place < omp_get_num_places(); ++place) {
    std::vector<int> cores(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, cores.data());
    for (const int core : cores) CPU_SET(core, &all);
  }
  return all;
}

} // namespace

CoreShare survey_cores(MPI_Comm node) {
  CoreShare share;
  MPI_Comm_size(node, &share.processes);
  cpu_set_t mine = cores_of_process(), used{}, offered{};
  std::vector<cpu_set_t> all(share.processes);
  HPCWEAVE_REAL(MPI_Allgather)(&mine, sizeof mine, MPI_BYTE, all.data(), sizeof mine, MPI_BYTE,
                               node);

  share.sharers = 0;
  for (cpu_set_t& other : all) {
    CPU_OR(&used, &used, &other);
    CPU_AND(&other, &other, &mine);
    share.sharers += CPU_COUNT(&other) > 0;
  }
  share.sharers = std::max(share.sharers, 1);
  // Open MPI's launcher is the parent, and is not bound itself.
  if (text_setting("OMPI_COMM_WORLD_SIZE") &&
      sched_getaffinity(getppid(), sizeof offered, &offered) == 0 &&
      CPU_COUNT(&offered) > CPU_COUNT(&mine)) {
    share.used = CPU_COUNT(&used);
    share.offered = CPU_COUNT(&offered);
  }
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  share.allows_threads = level >= MPI_THREAD_SERIALIZED;
  return share;
}

} // namespace hpcweave::mpi
