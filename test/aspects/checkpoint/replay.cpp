// A replay gives back what C's clocks said, keeps the frames in a folder that the program clears,
// and finds the same fields where tile had put kernels off.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: hpcweave-c++ -O1 --aspects=mpi,checkpoint,tile,%S/Inputs/stop_at.ah %s -o app
// RUN: export HPCWEAVE_CHECKPOINT=run.h5 HPCWEAVE_TILE_DEPTH=7
// RUN: env STOP_AT=70 not %mpirun -n 2 ./app > first
// RUN: %mpirun -n 3 ./app > second && diff first second && grep clocks second
// RUN: ls out/u.frames | count 5
#include <hpcweave/particle.hpp>
#include <hpcweave/sgrid.hpp>

#include <cstdio>
#include <filesystem>
#include <sys/time.h>

using namespace hpcweave::sgrid;

int main() {
  std::filesystem::remove_all("out");
  std::filesystem::create_directory("out");
  timeval day{};
  timespec steady{};
  gettimeofday(&day, nullptr);
  clock_gettime(CLOCK_MONOTONIC, &steady);
  std::printf("clocks %ld %ld %ld\n", day.tv_usec, steady.tv_nsec, clock());

  Grid<2> grid({20, 20}, {.block = {10, 10}});
  Field u(grid, "u", dirichlet(1.0));
  const auto step = [&] { u.update([](auto u) { return (u(1, 0) + u(0, -1)) / 2; }); };
  for (int number = 0; number < 33; ++number) step();
  const hpcweave::particle::Particles<2> tracers({{0, 0}, {9, 9}}, {.cutoff = 1});
  Series series("out/u");
  for (int number = 0; number < 500; ++number) {
    if (number % 100 == 0) series.write(number, u);
    step();
  }
}
