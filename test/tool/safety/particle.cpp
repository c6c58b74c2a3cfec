// Racy kernels on particles, each beside its cure.
// RUN: %diagnose mpi,omp

#include <hpcweave/particle.hpp>
#include <hpcweave/random.hpp>

#include <random>

using namespace hpcweave::particle;

void kernels(Particles<3>& atoms, Attribute<double>& v) {
  Sum<double> sum;
  double energy = 0;
  for_each(atoms.pairs(), sum, [](Pair<3> pair, auto sum) { sum += 1 / pair.r2; });
  for_each(atoms.pairs(), v, [&](Pair<3> pair, auto) { energy += 1 / pair.r2; }); // CHECK: [[@LINE]]:[[#]]: error: 'energy' is written

  std::mt19937 engine;
  for_each(atoms, atoms.id(), write(v), [](Id id, double& v) { v += hpcweave::Random(1, id).normal(); });
  for_each(atoms, write(v), [&](double& v) { v += engine(); }); // CHECK: [[@LINE]]:[[#]]: error: 'engine' is written

  int lost = 0;
  remove_if(atoms, v, [&](double v) { return v > energy; });
  remove_if(atoms, v, [&](double v) { return v > energy && ++lost; }); // CHECK: [[@LINE]]:[[#]]: error: 'lost' is written

  atoms.on_walls(v, [&](Vec3 x) { return energy * x[0]; });
  atoms.on_walls(v, [&](Vec3) { return ++energy; }); // CHECK: [[@LINE]]:[[#]]: error: 'energy' is written
}
