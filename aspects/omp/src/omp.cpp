#include <hpcweave/aspects/omp.hpp>
#include <hpcweave/error.hpp>
#include <hpcweave/layer/cores.hpp>
#include <hpcweave/settings.hpp>

#include <algorithm>
#include <cstdio>

namespace hpcweave::omp {

int choose_threads(int requested, int cores) {
  const CoreShare& share = core_share;
  const int threads =
      text_setting("OMP_NUM_THREADS") ? requested : std::max(1, cores / share.sharers);
  if (threads > 1 && !share.allows_threads)
    throw Error("this MPI does not offer MPI_THREAD_SERIALIZED, which ", threads,
                " threads need; set OMP_NUM_THREADS=1, or use an MPI that is built for threads");
  if (share.used == 0) return threads;

  const int fair = share.offered / share.processes;
  if (threads > cores && fair > cores)
    std::fprintf(
        stderr, "hpcweave: each rank has %d threads on %d core%s; try mpirun --map-by slot:PE=%d\n",
        threads, cores, cores == 1 ? "" : "s", std::min(threads, fair));
  else if (threads > cores)
    std::fprintf(stderr,
                 "hpcweave: each rank has %d threads on %d core%s; lower OMP_NUM_THREADS, or start "
                 "fewer ranks with mpirun --map-by slot:PE=%d\n",
                 threads, cores, cores == 1 ? "" : "s", threads);
  else if (!text_setting("OMP_NUM_THREADS") && 2 * share.used <= share.offered)
    std::fprintf(stderr,
                 "hpcweave: ranks are bound to %d of %d cores; try mpirun --map-by slot:PE=%d\n",
                 share.used, share.offered, fair);
  return threads;
}

} // namespace hpcweave::omp
