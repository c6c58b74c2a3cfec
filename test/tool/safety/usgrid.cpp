// Racy kernels on a mesh, each beside its cure.
// RUN: %diagnose mpi,omp

#include <hpcweave/usgrid.hpp>

#include <atomic>

using namespace hpcweave::usgrid;

int calls;
void count(double) { ++calls; } // CHECK: [[@LINE]]:[[#]]: error: 'calls' is written

void kernels(const Set& edges, const Map& ends, Field<double>& flux, Field<double>& u, Field<Id>& first) {
  std::vector<double> change(u.set().size());
  for_each(edges, flux, add(u, ends), [](double flux, std::span<double> u) { u[0] += flux; });
  for_each(edges, flux, first, [&](double flux, Id node) { change[node] += flux; }); // CHECK: [[@LINE]]:[[#]]: error: 'change' is written

  Max<double> greatest;
  double peak = 0;
  for_each(edges, u[ends], greatest, [](Around<double> u, auto greatest) { greatest.offer(u[0]); });
  for_each(edges, u[ends], [&](Around<double> u) { peak = std::max(peak, u[0]); }); // CHECK: [[@LINE]]:[[#]]: error: 'peak' is written

  std::atomic<Id> next = 0;
  first.fill([](Id edge) { return edge; });
  first.fill([&](Id) { return next++; }); // CHECK: [[@LINE]]:[[#]]: error: 'next' is written
  for_each(edges, flux, &count);

  for_each(edges, write(flux), [&](double& flux) { flux = u.at(0); }); // CHECK: [[@LINE]]:[[#]]: error: '{{.*}}at' is not meant to be called inside a kernel
  for_each(edges, flux, [&](double flux) { u.set(0, flux); }); // CHECK: [[@LINE]]:[[#]]: error: '{{.*}}set' is not meant to be called inside a kernel
}
