// What a steady step sends, as MPI's profiling interface sees it. The program starts MPI itself.
// RUN: hpcweave-c++ --aspects=mpi -O2 %s -o %t
// RUN: %mpirun -n 4 %t | FileCheck %s
// RUN: env HPCWEAVE_CACHE_MIB=0 %mpirun -n 4 %t | FileCheck %s
#include <hpcweave/sgrid.hpp>

#include <mpi.h>

#include <cstdio>
#include <map>

using namespace hpcweave::sgrid;

namespace {

struct Traffic {
  std::map<int, int> messages_to;
  long bytes = 0;
  int collectives = 0;
  long cells = 0, cells_before_waiting = -1;
} traffic;

HPCWEAVE_PARALLEL_SAFE double counted(double value) {
  ++traffic.cells;
  return value;
}

/// Prints the traffic of rank 0 in one step, after two to settle.
template <class Step> void observe(const char* name, long cells_read, const Step& step) {
  step();
  step();
  traffic = {};
  step();
  std::printf("%s:", name);
  for (const auto [peer, count] : traffic.messages_to) std::printf(" %d to %d,", count, peer);
  std::printf(" %s bytes, %d collectives\n",
              double(traffic.bytes) <= 1.25 * 8 * double(cells_read) ? "few" : "many",
              traffic.collectives);
}

} // namespace

extern "C" int MPI_Isend(const void* bytes, int count, MPI_Datatype type, int peer, int tag,
                         MPI_Comm communicator, MPI_Request* request) {
  ++traffic.messages_to[peer];
  traffic.bytes += count;
  return PMPI_Isend(bytes, count, type, peer, tag, communicator, request);
}

extern "C" int MPI_Iallreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op,
                              MPI_Comm communicator, MPI_Request* request) {
  ++traffic.collectives;
  return PMPI_Iallreduce(in, out, count, type, op, communicator, request);
}

extern "C" int MPI_Testall(int count, MPI_Request* requests, int* done, MPI_Status* statuses) {
  if (count > 0 && traffic.cells_before_waiting < 0) traffic.cells_before_waiting = traffic.cells;
  return PMPI_Testall(count, requests, done, statuses);
}

int main(int argc, char** argv) {
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::printf("%d ranks\n", ranks);
  // CHECK: 4 ranks

  // Rank 0 has the first quadrant, 128 cells a side.
  const Grid<2> grid({256, 256}, {.block = {32, 32}});
  Field<double, 2> u(grid, "u", dirichlet(1.0)), v(grid, "v", dirichlet(2.0)), w(grid, "w");

  observe("cross", 2 * 128, [&] { u.update([](auto u) { return u(-1, 0) + u(0, -1); }); });
  // CHECK-NEXT: cross: 1 to 1, 1 to 2, few bytes, 0 collectives
  observe("diagonal", 2 * 128 + 1, [&] { u.update([](auto u) { return u(-1, -1); }); });
  // CHECK-NEXT: diagonal: 1 to 1, 1 to 2, 1 to 3, few bytes, 0 collectives
  observe("overlap", 0, [&] { u.update([](auto u) { return counted(u(1, 0) + u(0, 1)); }); });
  std::printf("%ld of %ld blocks first\n", traffic.cells_before_waiting / 1024,
              traffic.cells / 1024);
  // CHECK-NEXT: overlap: few bytes, 0 collectives
  // CHECK-NEXT: 9 of 16 blocks first
  observe("two fields", 3 * 128, [&] {
    for_each(u.all(), u, v, write(u), write(v), [](auto u, auto v, double& a, double& b) {
      a = u(-1, 0);
      b = v(-2, 0);
    });
  });
  // CHECK-NEXT: two fields: 1 to 1, few bytes, 0 collectives
  observe("pointwise", 0, [&] { w.update([](double w) { return w + 1; }); });
  // CHECK-NEXT: pointwise: few bytes, 0 collectives
  observe("sums", 0, [&] {
    Sum<double> sum;
    Max<double> most;
    for_each(w.all(), w, sum, most, [](double w, auto sum, auto most) {
      sum += w;
      most.offer(w);
    });
  });
  // CHECK-NEXT: sums: few bytes, 1 collectives
  observe("far", 20 * 128, [&] { u.update([](auto u) { return u(-20, 0); }); });
  // CHECK-NEXT: far: 1 to 1, few bytes, {{[01]}} collectives
  MPI_Finalize();
}
