// What LAMMPS and ASE write is read with the values that they hold.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: hpcweave-c++ %s -o print
// RUN: %python %S/Inputs/check_particles.py

// A pipe will do, and a damaged gzip file will not.
// RUN: ./print full.data > direct && gzip < full.data | ./print /dev/stdin | diff direct -
// RUN: gzip < full.data | head -c 300 > cut.data.gz
// RUN: not ./print cut.data.gz 2>&1 | FileCheck %s --check-prefix=CUT
// CUT: cut.data.gz: the gzip file is damaged or truncated
#include <hpcweave/particle.hpp>

#include <iostream>

using namespace hpcweave::particle;

template <class T> void print_values(const T& values) {
  if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    std::cout << ' ' << values;
  } else if constexpr (requires { values.atoms; }) {
    print_values(values.type);
    print_values(values.atoms);
  } else {
    for (const auto& value : values) print_values(value);
  }
}

void print(const std::string& name, const auto& values) {
  std::cout << name << ':';
  print_values(values);
  std::cout << '\n';
}

// Usage: print FILE [FRAME [ATOM_STYLE]]
int main(int argc, char** argv) {
  const Snapshot<3> read = read_particles<3>(
      argv[1], {.frame = argc > 2 ? std::atoi(argv[2]) : 0, .atom_style = argc > 3 ? argv[3] : ""});
  std::cout.precision(17);
  if (const auto& box = read.domain)
    print("box", std::array{box->lower, box->edge(0), box->edge(1), box->edge(2)});
  print("ids", read.ids);
  print("positions", read.positions);
  print("velocities", read.velocities);
  print("masses", read.masses);
  print("types", read.types);
  print("species", read.species);
  print("bonds", read.bonds);
  print("angles", read.angles);
  print("dihedrals", read.dihedrals);
  print("impropers", read.impropers);
  for (const auto& [name, values] : read.columns) print(name, values);
  for (const auto& [name, values] : read.texts) print(name, values);
  for (const auto& [name, values] : read.sections) print(name, values);
  for (const auto& [name, value] : read.info) print("info " + name, value);
}
