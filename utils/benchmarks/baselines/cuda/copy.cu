// The bandwidth of a copy on the device, counting bytes read and written: the better of cudaMemcpy
// and a kernel.
// Usage: copy BYTES
#include "device.cuh"

__global__ void copy(double2* __restrict__ to, const double2* __restrict__ from, long count) {
  if (const long i = thread_number(); i < count) to[i] = from[i];
}

int main(int argc, char** argv) {
  if (argc != 2) return std::fputs("usage: copy BYTES\n", stderr), 2;
  const long count = std::atol(argv[1]) / sizeof(double2), bytes = count * sizeof(double2);
  double2 *to = device_array<double2>(count), *from = device_array<double2>(count);
  // Not zeros, which take less power to move.
  check(cudaMemset(from, 0x5a, bytes));

  const Launch best =
      fastest({[=] { check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice)); },
               [=] { copy<<<blocks_for(count, 256), 256>>>(to, from, count); }});
  constexpr long repeats = 100;
  std::printf("gigabytes-per-second %.6g\n", 2e-9 * bytes * repeats / time_steps(repeats, best));
}
