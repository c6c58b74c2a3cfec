// A resumed run may lengthen the update in which it was saved, but not an earlier one.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: hpcweave-c++ --aspects=checkpoint,%S/../checkpoint/Inputs/stop_at.ah %s -o app
// RUN: export HPCWEAVE_CHECKPOINT=run.h5
// RUN: env STOP_AT=70 FIRST=40 SECOND=50 not ./app
// RUN: env FIRST=41 SECOND=50 not ./app 2>&1 | FileCheck %s --check-prefix=PAST
// RUN: env FIRST=40 SECOND=60 ./app | FileCheck %s
#include <hpcweave/sgrid.hpp>

#include <cstdio>
#include <cstdlib>

int main() {
  using namespace hpcweave::sgrid;
  const Grid<1> grid({8});
  Field u(grid, "u");
  u.update(std::atoi(std::getenv("FIRST")), [](double u) { return u + 1; });
  // PAST: more_steps.cpp:[[@LINE+1]] gets other values
  u.update(std::atoi(std::getenv("SECOND")), [](double u) { return u + 100; });
  // CHECK: value 6040
  std::printf("value %g\n", u.at(0));
}
