// Inputs/old-blocks-1.h5.xz is this program's checkpoint in version 1 of the format, from STOP=36. Its
// grid had 32 blocks by default, and now has 64. It resumes, also by way of a save in the present
// version.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: hpcweave-c++ --aspects=checkpoint,mpi -O1 %s -o app && ./app > expected
// RUN: %python -c "import lzma; open('run.h5', 'wb').write(lzma.open('%S/Inputs/old-blocks-1.h5.xz').read())"
// RUN: export HPCWEAVE_CHECKPOINT=run.h5
// RUN: env STOP=38 not ./app 2>&1 | grep 'resuming from step'
// RUN: %mpirun -n 3 ./app | diff expected -
#include <hpcweave/sgrid.hpp>

#include <csignal>

using namespace hpcweave::sgrid;

int main() {
  const Grid<2> grid({2048, 2048});
  Field<unsigned char, 2> u(grid, "u", periodic());
  u.fill([](Cell c) { return c.i / 512 + 4 * (c.j / 50); });
  for (int round = 0; round < 41; ++round) {
    u.update([](auto u) { return u(0, 1) + 1; });
    if (const char* stop = std::getenv("STOP"); stop && std::atoi(stop) == round)
      std::raise(SIGUSR1);
  }
  Sum<long> total;
  for_each(grid.cells(), u, grid.cell(), total,
           [](unsigned char u, Cell c, auto total) { total += u * (c.i + 3 * c.j); });
  std::printf("%ld\n", total.value());
}
