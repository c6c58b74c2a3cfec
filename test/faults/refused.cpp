// Kernels whose result would depend on the layout do not build.
// RUN: rm -rf %t && mkdir %t && cd %t && cc -c %S/Inputs/library.c
#include "Inputs/cases.hpp"

extern "C" double next_random();

#ifdef THREAD_LOCAL
thread_local double rate = 0;
#endif

int main() {
  const Grid<2> grid = small_grid();
  Field u(grid, "u", neumann());
#ifdef THREAD_LOCAL
  hpcweave::Env env({64, 1, 1}, {8, 1, 1});
  hpcweave::Store store(env, "own", 1);
  // LOCAL-DAG: refused.cpp:[[#@LINE+1]]:{{[0-9]+}}: error: each rank gives values to its own blocks
  for (const auto* block : env.owned()) store.load(*block, hpcweave::Bytes(8));

  // thread-local
  // RUN: not hpcweave-c++ --aspects=mpi,omp -DTHREAD_LOCAL %s 2>&1 | FileCheck %s --check-prefix=LOCAL
  rate = 2.5;
  // LOCAL-DAG: refused.cpp:[[#@LINE+1]]:{{[0-9]+}}: error: 'rate' has a value for each thread
  u.update(4, [](auto u) { return u(0, 0) + rate; });
#else
  // hidden-state
  // RUN: not hpcweave-c++ --aspects=mpi,omp %s library.o 2>&1 | FileCheck %s --check-prefix=HIDDEN
  // HIDDEN: refused.cpp:[[#@LINE+1]]:{{[0-9]+}}: error: {{.*}}next_random
  u.fill([](Cell) { return next_random(); });
#endif
}
