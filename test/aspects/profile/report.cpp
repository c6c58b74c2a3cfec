// The table, the JSON and the timeline hold what the program is known to do.
// RUN: hpcweave-c++ --aspects=mpi,omp,profile -O1 %s -o %t
// RUN: env OMP_NUM_THREADS=2 HPCWEAVE_PROFILE_JSON=%t.json HPCWEAVE_PROFILE_TIMELINE=%t.trace \
// RUN:   %mpirun -n 2 %t 2>&1 | FileCheck %s --implicit-check-not='profile of'
// RUN: %python %S/Inputs/check_report.py %t.json %t.trace
// CHECK: result 7
// CHECK: hpcweave: profile of 2 ranks
// CHECK: calls seconds cells/s waiting sent max/mean max/mean re-run hits bytes kernel
// CHECK-DAG: {{^ +}}50 {{.*}} a "quoted" \name<&>.cpp:100
// CHECK-DAG: {{^ +}}1 {{.*}} a "quoted" \name<&>.cpp:200

// RUN: not env HPCWEAVE_PROFILE_JSON=%t.none/p.json %mpirun -n 2 %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BAD --implicit-check-not=result
// BAD: hpcweave: error: cannot write '{{.*}}p.json': No such file or directory
#include <hpcweave/sgrid.hpp>

#include <cstdio>

using namespace hpcweave::sgrid;

#line 1 "a \"quoted\" \\name<&>.cpp"
int main() {
  Grid<2> grid({64, 64}, {.block = {64, 8}});
  Field u(grid, "u", dirichlet(7.0));
  u.fill([](Cell c) { return c.j == 40 ? 8.0 : 7.0; });
#line 100
  u.update(50, [](auto u) { return std::max(u(0, 1), u(0, -1)); });
  // The dry run, on the middle cell of each block, does not see the far read.
  const auto far = [](auto u, Cell c, double& out) { out = c.i == 5 ? u(0, 100) + u(0, -20) : 7; };
#line 200
  for_each(u.all(), u, u.cell(), write(u), far);
  std::printf("result %g\n", u.at(0, 0));
}
