// The problem of samples/sgrid/jacobi.cpp in CUDA by hand: aligned rows inside a ring of boundary
// cells, and each thread keeps a short column in registers.
// Usage: jacobi N STEPS
#include "device.cuh"

constexpr int threads = 256;

template <int rows>
__global__ void sweep(double* __restrict__ out, const double* __restrict__ in, int n, long pitch) {
  const int x = blockIdx.x * threads + threadIdx.x, first = blockIdx.y * rows;
  if (x >= n) return;
  const long start = first * pitch + x;
  double column[rows + 2];
#pragma unroll
  for (int r = -1; r <= rows; ++r) column[r + 1] = in[start + r * pitch];
#pragma unroll
  for (int r = 0; r < rows; ++r) {
    const long at = start + r * pitch;
    const double around = in[at + 1] + in[at - 1] + column[r + 2] + column[r];
    if (first + r < n) out[at] = workload::alpha * column[r + 1] + workload::beta * around;
  }
}

int main(int argc, char** argv) {
  if (argc != 3) return std::fputs("usage: jacobi N STEPS\n", stderr), 2;
  constexpr long line = 16, most_rows = 8;
  const long n = std::atol(argv[1]), steps = std::atol(argv[2]);
  const long pitch = (n / line + 1) * line, origin = pitch + line;

  std::vector<double> cells(origin + (n + most_rows + 1) * pitch, workload::boundary);
  for (long y = 0; y < n; ++y)
    for (long x = 0; x < n; ++x) cells[origin + y * pitch + x] = workload::initial(x, y);
  double *in = to_device(cells) + origin, *out = to_device(cells) + origin;

  const auto variant = [&](auto kernel, int rows) -> Launch {
    const dim3 grid(blocks_for(n, threads), blocks_for(n, rows));
    return [&, kernel, grid] { kernel<<<grid, threads>>>(out, in, n, pitch); };
  };
  const Launch step = fastest({variant(sweep<1>, 1), variant(sweep<2>, 2), variant(sweep<4>, 4),
                               variant(sweep<most_rows>, most_rows)});
  const double seconds = time_steps(steps, [&] { step(), std::swap(in, out); });

  check(cudaMemcpy(cells.data(), in, n * pitch * sizeof(double), cudaMemcpyDeviceToHost));
  std::uint64_t checksum = 0;
  for (long y = 0; y < n; ++y)
    for (long x = 0; x < n; ++x) checksum += workload::digest(x, y, n, cells[y * pitch + x]);
  workload::report(n, steps, seconds, checksum);
}
