// A program that names nothing of C's files still writes its own once, and cannot read cells alone.
// RUN: hpcweave-c++ --aspects=mpi %s -o %t && rm -f %t.txt
// RUN: %root/test/Inputs/fails-in-time %mpirun -n 3 %t %t.txt | FileCheck %s
// RUN: echo line | diff - %t.txt
// CHECK: error: cannot read a cell inside once
// RUN: %root/test/Inputs/fails-in-time %mpirun -n 3 %t %t.txt %t.png | FileCheck %s --check-prefix=PNG
// PNG: error: cannot write a field to a file inside once
#include <hpcweave/sgrid.hpp>

#include <fstream>

using namespace hpcweave::sgrid;

int main(int argc, char** argv) {
  std::ofstream(argv[1], std::ios::app) << "line\n";
  const Grid<2> grid({400, 400});
  const Field u(grid, "u");
  if (argc > 2) once([&] { write_png(argv[2], u); });
  once([&] { u.at(0, 0); });
}
