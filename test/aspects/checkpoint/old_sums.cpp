// Inputs/old-sums-1.h5 is this program's checkpoint in version 1 of the format, from STOP=30, so its
// kernels must not change. Its fields depend on sums that were added in another order. It resumes all
// the same, also by way of a save in the present version, and another problem is still refused.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: hpcweave-c++ --aspects=checkpoint %s -o app
// RUN: ./app | FileCheck %s --check-prefix=FRESH
// RUN: cp %S/Inputs/old-sums-1.h5 run.h5 && export HPCWEAVE_CHECKPOINT=run.h5
// RUN: env OTHER_START=1 not ./app 2>&1 | grep 'another problem: the fields differ after step 32'
// RUN: env STOP=35 not ./app
// RUN: ./app | FileCheck %s
#include <hpcweave/sgrid.hpp>

#include <csignal>

using namespace hpcweave::sgrid;

int main() {
  const Grid<2> grid({12, 8}, {.block = {6, 4}});
  Field u(grid, "u");
  const double start = std::getenv("OTHER_START") ? 2 : 1;
  u.fill([=](Cell c) { return start / double(1 + c.i + 12 * c.j); });

  Sum<double> total;
  std::uint64_t bits = 0; // of the sums in the opening
  for (int round = 0; round < 40; ++round) {
    for_each(grid.cells(), u, total, [](double u, auto total) { total += u; });
    const double mean = total.value() / 96;
    for_each(grid.cells(), write(u), [=](double& u) { u = (u - mean) * 1.1 + 0.01; });
    if (round < 16) bits = 31 * bits + std::bit_cast<std::uint64_t>(mean);
    if (const char* stop = std::getenv("STOP"); stop && std::atoi(stop) == round)
      std::raise(SIGUSR1);
  }
  std::printf("sums %lx corner %.9f\n", bits, u.at(0, 0));
}
// FRESH-NOT: 20e078646460f71f
// FRESH: corner 42.842811103
// CHECK: sums 20e078646460f71f corner 42.842811103
