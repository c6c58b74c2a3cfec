// Fits the mpi aspect to SMPI, where all ranks share one process and polling costs simulated time.
// It stands in for the aspect's files that act on a whole process, and the linker's --wrap routes
// some calls here.
#include "../../../aspects/mpi/src/console.hpp"
#include "../../../aspects/mpi/src/serial_code.hpp"

#include <hpcweave/aspects/outside.hpp>

#include <mpi.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>

namespace {

void (*exit_handler)(int, void*) = nullptr;
void* exit_context = nullptr;
double last_reading = 0, computing = 0;

/// The clock by which SMPI charges for computation.
double processor_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return double(time.tv_sec) + 1e-9 * double(time.tv_nsec);
}

} // namespace

namespace simulated {

double seconds() {
  int node = 0, nodes = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &node);
  MPI_Comm_size(MPI_COMM_WORLD, &nodes);
  MPI_Allreduce(MPI_IN_PLACE, &computing, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  const double now = MPI_Wtime();
  if (node == 0) std::printf("computing %g\n", computing / nodes / (now - last_reading));
  computing = 0;
  return last_reading = now;
}

void start_computing() { computing -= processor_seconds(); }
void stop_computing() { computing += processor_seconds(); }

// SMPI switches to another rank at any MPI call.
void yield() { MPI_Wtime(); }

void leave() { exit_handler(0, exit_context); }

} // namespace simulated

namespace hpcweave::mpi {

void start_serial_code(Job& /*job*/) {}
void end_serial_code() {}
void console::mute() {}
void console::print(const std::string& text) { std::fputs(text.c_str(), stderr); }
void console::show_recent() {}
void console::stay_silent() {}
void console::forget() {}
void console::forget_output() {}

} // namespace hpcweave::mpi

void hpcweave::outside::share(const char* /*name*/, std::initializer_list<Place> /*places*/,
                              const std::function<void()>& read) {
  read();
}

extern "C" {

int __wrap_on_exit(void (*handler)(int, void*), void* context) {
  exit_handler = handler;
  exit_context = context;
  return 0;
}

/// With SIMULATED_APART set, each node runs a job of its own.
int __wrap_MPI_Comm_dup(MPI_Comm world, MPI_Comm* copy) {
  return PMPI_Comm_dup(std::getenv("SIMULATED_APART") ? MPI_COMM_SELF : world, copy);
}

int __wrap_MPI_Testall(int count, MPI_Request* requests, int* done, MPI_Status* statuses) {
  *done = 1;
  return MPI_Waitall(count, requests, statuses);
}

// SMPI has Open MPI's algorithms for blocking collectives only. The aspect waits at once anyway.

int __wrap_MPI_Iallreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op operation,
                          MPI_Comm communicator, MPI_Request* request) {
  *request = MPI_REQUEST_NULL;
  return MPI_Allreduce(in, out, count, type, operation, communicator);
}

int __wrap_MPI_Ibcast(void* bytes, int count, MPI_Datatype type, int root, MPI_Comm communicator,
                      MPI_Request* request) {
  *request = MPI_REQUEST_NULL;
  return MPI_Bcast(bytes, count, type, root, communicator);
}

int __wrap_MPI_Iallgather(const void* in, int in_count, MPI_Datatype in_type, void* out,
                          int out_count, MPI_Datatype out_type, MPI_Comm communicator,
                          MPI_Request* request) {
  *request = MPI_REQUEST_NULL;
  return MPI_Allgather(in, in_count, in_type, out, out_count, out_type, communicator);
}

int __wrap_MPI_Iallgatherv(const void* in, int in_count, MPI_Datatype in_type, void* out,
                           const int* counts, const int* offsets, MPI_Datatype out_type,
                           MPI_Comm communicator, MPI_Request* request) {
  *request = MPI_REQUEST_NULL;
  return MPI_Allgatherv(in, in_count, in_type, out, counts, offsets, out_type, communicator);
}

} // extern "C"
