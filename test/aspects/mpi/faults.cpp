// A fault on one rank or thread ends the job with one message and a status, and nothing hangs.
// RUN: hpcweave-c++ --aspects=mpi,omp -O1 %s -o %t
// DEFINE: %{run} = env OMP_NUM_THREADS=2 %root/test/Inputs/fails-in-time %mpirun -n 3 %t
// DEFINE: %{check} = FileCheck %s --implicit-check-not=hpcweave: --implicit-check-not=finished
#include <hpcweave/sgrid.hpp>

#include <mpi.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdio>

using namespace hpcweave::sgrid;

namespace {

HPCWEAVE_PARALLEL_SAFE void go_wrong(std::string_view how) {
  if (how == "throw") throw std::domain_error("negative density");
  if (how == "exit") std::exit(0);
  if (how == "allocate") std::printf("%p", ::operator new(std::size_t{1} << 60));
  if (how == "crash") std::raise(SIGSEGV);
}

long peak_kibibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

} // namespace

int main(int /*argc*/, char** argv) {
  const std::string_view where = argv[1], how = argv[2];
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const Grid<1> grid({12}, {.block = {2}});
  Field<double, 1> u(grid, "u", periodic()), v(grid, "v", periodic());
  const auto smooth = [](auto u) { return 0.5 * (u(-1) + u(1)); };

  // RUN: %{run} kernel throw | %{check} --check-prefix=THROW
  // RUN: %{run} kernel exit | %{check} --check-prefix=EXIT
  // RUN: %{run} kernel allocate | %{check} --check-prefix=ALLOCATE
  // RUN: %{run} kernel crash | %{check} --check-prefix=CRASH
  // RUN: env OMP_NUM_THREADS=3 %root/test/Inputs/fails-in-time %t kernel throw | %{check} --check-prefix=THROW
  // THROW: hpcweave: error: negative density
  // EXIT: hpcweave: error: a kernel on rank 2 called exit(0)
  // ALLOCATE: hpcweave: error: {{.*}}bad_alloc
  // CRASH: Segmentation fault
  if (where == "kernel")
    u.fill([how](Cell cell) {
      if (cell.i == 11) go_wrong(how);
      return 1.0;
    });

  // RUN: %{run} rank throw | %{check} --check-prefix=THROW
  // RUN: %{run} rank exit | %{check} --check-prefix=PATHS
  // RUN: %{run} all throw | %{check} --check-prefix=THROW
  if ((where == "rank" && rank == 1) || where == "all") go_wrong(how);

  // A rank's last words are shown, though only the lead's output is as a rule.
  // RUN: %{run} words abort | FileCheck %s --check-prefixes=WORDS,ABORT
  // RUN: %{run} words error | FileCheck %s --check-prefixes=WORDS,FATAL
  // RUN: %{run} words crash | FileCheck %s --check-prefix=WORDS
  // WORDS-DAG: the matrix is singular
  // WORDS-DAG: giving up
  // ABORT: hpcweave: error: rank 2 called MPI_Abort with the code 7
  // FATAL: hpcweave: error: a call of MPI failed on rank 2: {{.*}}rank
  if (where == "words" && rank == 2) {
    std::puts("the matrix is singular");
    std::fputs("giving up\n", stderr);
    if (how == "abort") MPI_Abort(MPI_COMM_WORLD, 7);
    if (how == "error") MPI_Send(&rank, 1, MPI_INT, 99, 0, MPI_COMM_WORLD);
    go_wrong(how);
  }

  // RUN: %{run} branch other | %{check} --check-prefix=PATHS
  // RUN: %{run} branch extra | FileCheck %s --check-prefix=PATHS
  // PATHS: hpcweave: error: ranks have taken different paths: rank {{[0-2]}} is at
  for (int step = 0; step < 4; ++step) {
    u.update(smooth);
    const bool strays = step == 3 && rank == 1;
    if (strays && how == "other")
      v.update([](auto v) { return v(-1) - v(1); });
    else
      v.update(smooth);
    if (strays && how == "extra") u.update(smooth);
  }

  // RUN: env OMP_NUM_THREADS=1 timeout 300 %mpirun -n 2 %t million steps | FileCheck %s --check-prefix=MILLION
  // MILLION: flat memory, value 3
  if (where == "million") {
    u.fill(3);
    u.update(10'000, smooth);
    const long before = peak_kibibytes();
    u.update(1'000'000, smooth);
    std::printf("%s memory, value %g\n", peak_kibibytes() < before + 1024 ? "flat" : "growing",
                u.at(7));
  }
  std::printf("finished %g %g\n", u.at(0), v.at(11));
}
