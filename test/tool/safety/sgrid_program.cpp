// Kernels and boundaries that reach a DSL as pointers and std::function.
// RUN: %diagnose_program mpi,omp

#include <hpcweave/sgrid.hpp>

#include <functional>

using namespace hpcweave::sgrid;

int calls;
void halve(double& u) { u /= 2; }
void count(double, double&) { ++calls; }
void elsewhere(double, double, double&);

void run(Field<double, 2>& u, void (*safe)(double&), void (*unsafe)(double, double&), double scale) {
  const std::function<double(Cell)> initial = [&](Cell c) { return scale * c.x; };
  const std::function<double(Cell, double)> inflow = [&](Cell, double) { return ++calls; };
  u.fill(initial);
  u.set_boundary(Side::left, dirichlet(initial));
  u.set_boundary(Side::right, dirichlet(inflow)); // CHECK: [[@LINE]]:[[#]]: error: 'calls' is written
  for_each(u.all(), write(u), safe);
  for_each(u.all(), u, write(u), unsafe); // CHECK: [[@LINE]]:[[#]]: error: 'calls' is written
  for_each(u.all(), u, u, write(u), &elsewhere); // CHECK: [[@LINE]]:[[#]]: error: {{.*}} 'elsewhere' is not visible
}

void start(Field<double, 2>& u) { run(u, halve, count, 2); }
