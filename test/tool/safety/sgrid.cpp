// Racy kernels on a structured grid, each beside its cure.
// RUN: %diagnose mpi,omp

#include <hpcweave/sgrid.hpp>
#include <hpcweave/sgrid/paper.hpp>

#include <cstdio>

using namespace hpcweave::sgrid;

int calls;
double counted(Cell) { return ++calls; } // CHECK: [[@LINE]]:[[#]]: error: 'calls' is written
void halve(double& u) { u /= 2; }
void count(double, double&) { ++calls; } // CHECK: [[@LINE]]:[[#]]: error: 'calls' is written

void kernels(Field<double, 2>& u, Field<double, 2>& v, double* out) {
  double total = 0;
  Sum<double> sum;
  for_each(u.all(), u, sum, [&](double u, auto sum) { sum += u * total; });
  for_each(u.all(), write(u), [&](double& u) { total += u; }); // CHECK: [[@LINE]]:[[#]]: error: 'total' is written
  for_each(u.all(), u.cell(), write(u), [=](Cell c, double&) { out[c.i] = 1; }); // CHECK: [[@LINE]]:[[#]]: error: what 'out' points to is written
  u.update([&](auto u) { return total = u(1, 0); }); // CHECK: [[@LINE]]:[[#]]: error: 'total' is written
  u.update([](auto u) { return std::printf("%g", u(0, 0)); }); // CHECK: [[@LINE]]:[[#]]: error: 'printf' does I/O
  u.fill([](Cell) { return std::rand(); }); // CHECK: [[@LINE]]:[[#]]: error: 'rand' draws random numbers
  u.fill([&](Cell c) { return v.at(c.i, c.j); }); // CHECK: [[@LINE]]:[[#]]: error: '{{.*}}at' is not meant to be called inside a kernel
}

void functions(Field<double, 2>& u) {
  for_each(u.all(), write(u), &halve);
  for_each(u.all(), u, write(u), &count);
}

void boundaries(Field<double, 2>& u, double inflow) {
  u.set_boundary(Side::left, dirichlet([&](Cell c, double time) { return inflow * c.y * time; }));
  u.set_boundary(Side::right, wall([&](Cell) { return inflow *= 2; })); // CHECK: [[@LINE]]:[[#]]: error: 'inflow' is written
  u.set_boundary(Side::top, neumann(counted));
}

class Paper : SU_Target_SGrid2D<double, 4, 6> {
  double residual = 0;

  void Initialize() override { CreateGrid(32, 32, 0.0); }
  void Processing() override { Run(Kernel); }

  template <bool isWarmUp> bool Kernel() {
    for (auto el : env.get_blocks<isWarmUp>()) {
      InitKernelMacros(el);
      const double change = GetD(LA_t{{-1, 0}}, false) - GetDD(LA_t{{0, 0}});
      SetD(LA_t{{0, 0}}, change + residual);
      residual += change; // CHECK: [[@LINE]]:[[#]]: error: 'residual' is written
      if (change < 0) break; // CHECK: [[@LINE]]:[[#]]: error: this leaves the loop early
    }
    return env.refresh<isWarmUp>();
  }
};
