// A checkpoint resumes on a processor for which the C library picks other maths functions.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: hpcweave-c++ --aspects=checkpoint -O2 %s -o app && ./app > expected
// RUN: export HPCWEAVE_CHECKPOINT=run.h5 && env STOP=50 not ./app
// RUN: export GLIBC_TUNABLES=glibc.cpu.hwcaps=-FMA,-AVX2,-FMA4
// RUN: ./app | diff expected - && not grep a63d151e208d945 expected

// Inputs/version-1.h5 is this program's checkpoint in version 1 of the format, from STOP=40 under
// those tunables, so its kernels must not change. It was computed with the C library's functions,
// and ends with the bits that it would have had then, also by way of a save in the present version.
// RUN: cp %S/Inputs/version-1.h5 run.h5 && env STOP=50 not ./app
// RUN: ./app | FileCheck %s

// Another problem is refused, unless the user vouches for it.
// RUN: cp %S/Inputs/version-1.h5 run.h5
// RUN: env OTHER_START=1 not ./app 2>&1 | grep 'another problem: .* opening_checksum to 0'
// RUN: %python -c "import h5py; h5py.File('run.h5', 'r+').attrs.modify('opening_checksum', 0)"
// RUN: env OTHER_START=1 ./app | FileCheck %s
#include <hpcweave/random.hpp>
#include <hpcweave/sgrid.hpp>

#include <bit>
#include <cmath>
#include <csignal>

using namespace hpcweave::sgrid;

int main() {
  const Grid<2> grid({48, 32}, {.block = {24, 16}});
  Field u(grid, "u");
  const double width = std::getenv("OTHER_START") ? 2 : 1;
  u.fill([=](Cell c) {
    hpcweave::Random random(1, c.i + 48 * c.j);
    return std::exp(-width * c.x) * std::pow(c.y + 1, 0.5) + random.normal();
  });

  for (int round = 0; round < 60; ++round) {
    for_each(grid.cells(), write(u), [](double& u) { u = 2.9 * std::sin(u); });
    if (const char* stop = std::getenv("STOP"); stop && std::atoi(stop) == round)
      std::raise(SIGUSR1);
  }
  std::uint64_t bits = 0;
  for (int j = 0; j < 32; ++j)
    for (int i = 0; i < 48; ++i) bits = 31 * bits + std::bit_cast<std::uint64_t>(u.at(i, j));
  std::printf("bits %lx\n", bits);
}
// CHECK: bits a63d151e208d945
