// fill, at and set find particles by their ids, wherever those have moved.
// RUN: hpcweave-c++ --aspects=mpi,omp %s -o %t
// RUN: %layouts '1x2 3x1' %t | FileCheck %s
#include <hpcweave/particle.hpp>

#include <cstdio>

using namespace hpcweave::particle;

int main() {
  Particles<2> discs({{0, 0}, {20, 20}}, {.cutoff = 1, .block = 4});
  discs.add_lattice({0, 0}, {20, 20}, 2.0);
  Attribute<double> charge(discs, "charge");
  Attribute<Vec2> v(discs, "v");
  v.fill({1, 2});
  charge.fill([](Id id) { return id * id; });
  charge.set(7, -1);
  // CHECK: 36 -1 10000 2
  std::printf("%g %g %g %g\n", charge.at(6), charge.at(7), charge.at(100), v.at(50)[1]);

  discs.position().set(1, {18.5, 19});
  Attribute<double> felt(discs, "felt");
  for_each(discs.pairs(), charge, from_zero(felt),
           [](Pair<2>, auto charge, double& felt) { felt += charge.other; });
  // CHECK-NEXT: 18.5 10000 1
  std::printf("%g %g %g\n", discs.position().at(1)[0], felt.at(1), felt.at(100));

  const auto report = [](const auto& mistake) {
    try {
      mistake();
    } catch (const hpcweave::Error& error) {
      std::puts(error.what());
    }
  };
  // CHECK-NEXT: one_by_one.cpp:[[@LINE+1]]: no particle has the id 101
  report([&] { charge.at(101); });
  // CHECK-NEXT: one_by_one.cpp:[[@LINE+1]]: no particle has the id 0
  report([&] { charge.set(0, 1); });
}
