#include <hpcweave/sgrid.hpp>

using namespace hpcweave::sgrid;

double rate = 2;

void step(Field<double, 2>& u, const Field<double, 2>& fine) {
  // CHECK: tiled.cpp:[[@LINE+1]]: note: it is tiled
  u.update([](auto u) { return 2 * u(1, 0); });

  // CHECK: tiled.cpp:[[@LINE+2]]: note: it is tiled
  // CHECK: tiled.cpp:[[@LINE+1]]: note: no later kernel is tiled with it
  for_each(u.all(), write(u), [](double& u) { u *= rate; });

  // CHECK: tiled.cpp:[[@LINE+1]]: note: it is not tiled
  for_each(u.all(), fine.finer(2), write(u), [](double fine, double& u) { u += fine; });
}
