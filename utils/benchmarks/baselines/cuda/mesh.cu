// The problem of samples/usgrid/jacobi.cpp in CUDA by hand: cells numbered row by row, a thread for
// each, and its four 32-bit neighbours in one load.
// Usage: mesh N STEPS
#include "device.cuh"

__global__ void sweep(double* __restrict__ out, const double* __restrict__ in,
                      const int4* __restrict__ neighbours, int cells) {
  const long cell = thread_number();
  if (cell >= cells) return;
  const int4 at = neighbours[cell];
  out[cell] =
      workload::alpha * in[cell] + workload::beta * (in[at.x] + in[at.y] + in[at.z] + in[at.w]);
}

int main(int argc, char** argv) {
  if (argc != 3) return std::fputs("usage: mesh N STEPS\n", stderr), 2;
  const int n = std::atoi(argv[1]), steps = std::atoi(argv[2]), cells = n * n, outside = cells;
  const auto cell = [&](int x, int y) {
    return x < 0 || y < 0 || x >= n || y >= n ? outside : y * n + x;
  };

  std::vector<double> values(cells + 1, workload::boundary);
  std::vector<int4> rows(cells);
  for (int y = 0; y < n; ++y)
    for (int x = 0; x < n; ++x) {
      values[cell(x, y)] = workload::initial(x, y);
      rows[cell(x, y)] = {cell(x + 1, y), cell(x - 1, y), cell(x, y + 1), cell(x, y - 1)};
    }
  double *in = to_device(values), *out = to_device(values);
  const int4* neighbours = to_device(rows);

  const auto variant = [&](int threads) -> Launch {
    return [&, threads] {
      sweep<<<blocks_for(cells, threads), threads>>>(out, in, neighbours, cells);
    };
  };
  const Launch step = fastest({variant(128), variant(256), variant(512)});
  const double seconds = time_steps(steps, [&] { step(), std::swap(in, out); });

  values = to_host(in, cells);
  std::uint64_t checksum = 0;
  for (int y = 0; y < n; ++y)
    for (int x = 0; x < n; ++x) checksum += workload::digest(x, y, n, values[cell(x, y)]);
  workload::report(n, steps, seconds, checksum);
}
