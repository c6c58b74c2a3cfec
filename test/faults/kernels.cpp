// Kernels give the right result, serially and on any layout.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: hpcweave-c++ %s -o serial
// RUN: hpcweave-c++ --aspects=mpi,omp %s -o woven
// RUN: export OMP_NUM_THREADS=2
// DEFINE: %{compare} = %S/Inputs/as-serial
#include "Inputs/cases.hpp"

#include <hpcweave/usgrid.hpp>

#include <cfenv>
#include <stdexcept>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace {

// The mode changes after the threads have started.
// RUN: %{compare} fp-mode '$ranks $app' | grep 'cells above zero: 0'
void floating_point_mode() {
  const Grid<2> grid = small_grid();
  Field u(grid, "u", neumann());
  u.fill(1e-300);
#ifdef __SSE__
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  u.update(3, [](auto u) { return u(0, 0) * 1e-4; });
#else
  std::fesetround(FE_TOWARDZERO);
  u.update([](auto u) { return u(0, 0) * 4e-24; });
#endif
  Sum<long> alive;
  for_each(u.all(), u, alive, [](double u, auto alive) { alive += u > 0 ? 1 : 0; });
  std::printf("cells above zero: %ld\n", alive.value());
}

// RUN: %{compare} kernel-catch '$ranks $app' | grep 'dt 0.75 mean 0.0009765625'
void kernel_catch() {
  const Grid<2> grid = small_grid();
  Field u(grid, "u"), next(grid, "next");
  u.fill(1.0);
  double dt = 1.5;
  for (int step = 0; step < 5;) {
    try {
      for_each(grid.cells(), u, write(next), [dt](double u, double& next) {
        next = u - dt * u;
        if (next < 0) throw std::runtime_error("negative density");
      });
      swap(u, next);
      ++step;
    } catch (const std::runtime_error&) {
      dt /= 2;
    }
  }
  std::printf("dt %g mean %.17g\n", dt, mean(u));
}

// RUN: %{compare} standin-crash '$ranks $app' | grep -x 800
void stand_in() {
  const Grid<1> grid({128});
  Field<int, 1> x(grid, "x"), out(grid, "out");
  x.fill([](Cell cell) { return int(2 * cell.i); });
  for_each(x.interior(), x, x.cell(), write(out),
           [](auto x, Cell cell, int& out) { out = cell.i > 110 ? 100 / (x(1) - x(0)) : 0; });
  long sum = 0;
  for (int i = 0; i < 128; ++i) sum += out.at(i);
  std::printf("%ld\n", sum);
}

// RUN: %{compare} extreme-at-identity '$ranks $app' | grep 'found 1 value 0 at 0 0'
void extreme_at_identity() {
  const Grid<2> grid({8, 6});
  const Field<unsigned, 2> hits(grid, "hits");
  Max<unsigned> most;
  for_each(grid.cells(), hits, most, [](unsigned hits, auto most) { most.offer(hits); });
  std::printf("found %d value %u at %ld %ld\n", most.found(), most.value(), long(most.location().x),
              long(most.location().y));
}

// RUN: not ./serial row-index 2>&1 | FileCheck %s --check-prefix=ROW
// RUN: not ./woven row-index 2>&1 | FileCheck %s --check-prefix=ROW
void row_index() {
  namespace usgrid = hpcweave::usgrid;
  const usgrid::Set nodes("nodes", 3), edges("edges", 3);
  const usgrid::Map ends(edges, nodes, usgrid::Rows(2, {0, 1, 1, 2, 2, 0}));
  usgrid::Field<double> mass(nodes, "mass");
  // ROW: error: {{.*}}kernels.cpp:{{[0-9]+}}{{.*}} 2
  for_each(edges, add(mass, ends), [](auto change) {
    for (int k = 0; k <= 2; ++k) change[k] += 1;
  });
}

} // namespace

int main(int /*argc*/, char** argv) {
  const Cases cases{
      {"fp-mode", floating_point_mode}, {"kernel-catch", kernel_catch},
      {"standin-crash", stand_in},      {"extreme-at-identity", extreme_at_identity},
      {"row-index", row_index},
  };
  cases.at(argv[1])();
}
