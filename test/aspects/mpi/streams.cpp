// A program that names nothing of C's files still writes its own once, and cannot read cells alone.
// RUN: hpcweave-c++ --aspects=mpi %s -o %t && rm -f %t.txt
// RUN: %root/test/Inputs/fails-in-time %mpirun -n 3 %t %t.txt | FileCheck %s
// RUN: echo line | diff - %t.txt
// CHECK: error: cannot read a cell inside once
#include <hpcweave/sgrid.hpp>

#include <fstream>

using namespace hpcweave::sgrid;

int main(int /*argc*/, char** argv) {
  std::ofstream(argv[1], std::ios::app) << "line\n";
  const Grid<1> grid({4});
  const Field u(grid, "u");
  once([&] { u.at(0); });
}
