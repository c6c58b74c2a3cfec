// The problem of samples/sgrid/wave.cpp in CUDA by hand. A block marches along z with a tile of the
// current plane in shared memory, and each thread keeps its nine cells along z in registers.
// Usage: wave N STEPS
#include "device.cuh"

#include <numbers>

constexpr int reach = 4, width = 32;
constexpr double courant = 0.4;

__device__ int wrapped(int i, int n) { return (i + n) % n; }

template <int height>
__global__ void __launch_bounds__(width* height)
    sweep(double* __restrict__ other, const double* __restrict__ u, int n, int depth) {
  __shared__ double tile[height + 2 * reach][width + 2 * reach];
  const int i = threadIdx.x, j = threadIdx.y;
  const int left = blockIdx.x * width, top = blockIdx.y * height, front = blockIdx.z * depth;
  const long plane = long(n) * n;
  const auto in_plane = [&](int x, int y) { return wrapped(y, n) * n + wrapped(x, n); };

  // The first threads along each axis also fetch the halo on both of its sides.
  const int halo_i = i < reach ? i : i + width, halo_j = j < reach ? j : j + height;
  const int own = in_plane(left + i, top + j);
  const int beside = in_plane(left + halo_i - reach, top + j);
  const int above = in_plane(left + i, top + halo_j - reach);

  double along[2 * reach + 1];
#pragma unroll
  for (int k = 1; k <= 2 * reach; ++k)
    along[k] = u[wrapped(front + k - 1 - reach, n) * plane + own];

  for (int z = front; z < min(front + depth, n); ++z) {
#pragma unroll
    for (int k = 0; k < 2 * reach; ++k) along[k] = along[k + 1];
    along[2 * reach] = u[(z + reach < n ? z + reach : z + reach - n) * plane + own];
    const bool is_inside = left + i < n && top + j < n;
    const double before = is_inside ? other[z * plane + own] : 0;
    const double halo_x = i < 2 * reach ? u[z * plane + beside] : 0;
    const double halo_y = j < 2 * reach ? u[z * plane + above] : 0;

    __syncthreads();
    tile[j + reach][i + reach] = along[reach];
    if (i < 2 * reach) tile[j + reach][halo_i] = halo_x;
    if (j < 2 * reach) tile[halo_j][i + reach] = halo_y;
    __syncthreads();

    const auto around = [&](int r) {
      return (tile[j + reach][i + reach + r] + tile[j + reach][i + reach - r]) +
             (tile[j + reach + r][i + reach] + tile[j + reach - r][i + reach]) +
             (along[reach + r] + along[reach - r]);
    };
    const double laplacian = -205.0 / 24 * along[reach] + 8.0 / 5 * around(1) -
                             1.0 / 5 * around(2) + 8.0 / 315 * around(3) - 1.0 / 560 * around(4);
    if (is_inside)
      other[z * plane + own] = 2 * along[reach] - before + courant * courant * laplacian;
  }
}

__device__ double exact(long cell, int n, double time) {
  const auto position = [h = 1.0 / n](long i) { return (i + 0.5) * h; };
  const double x = position(cell % n), y = position(cell / n % n), z = position(cell / n / n);
  return sin(2 * std::numbers::pi * (x - y + 2 * z - sqrt(6.0) * time));
}

__global__ void fill(double* u, int n, double time) {
  if (const long cell = thread_number(); cell < long(n) * n * n) u[cell] = exact(cell, n, time);
}

// Numbers that are not negative are ordered as their bits are.
__global__ void find_error(double* largest, const double* u, int n, double time) {
  const long cell = thread_number();
  if (cell >= long(n) * n * n) return;
  if (const double error = fabs(u[cell] - exact(cell, n, time)); !(error <= *largest))
    atomicMax(reinterpret_cast<unsigned long long*>(largest), __double_as_longlong(error));
}

int main(int argc, char** argv) {
  if (argc != 3 || std::atol(argv[1]) < reach)
    return std::fputs("usage: wave N STEPS, with N at least 4\n", stderr), 2;
  const long n = std::atol(argv[1]), steps = std::atol(argv[2]), cells = n * n * n;
  const double dt = courant * (1.0 / n);
  double *u = device_array<double>(cells), *other = device_array<double>(cells);

  std::vector<Launch> variants;
  const auto add_variants = [&](auto kernel, int height) {
    for (const int depth : {32, 128, 512}) {
      const dim3 grid(blocks_for(n, width), blocks_for(n, height), blocks_for(n, depth));
      variants.push_back([&, kernel, grid, height, depth] {
        kernel<<<grid, dim3(width, height)>>>(other, u, n, depth);
      });
    }
  };
  add_variants(sweep<8>, 8);
  add_variants(sweep<16>, 16);
  add_variants(sweep<32>, 32);
  const Launch step = fastest(variants);

  fill<<<blocks_for(cells, 256), 256>>>(u, n, 0);
  fill<<<blocks_for(cells, 256), 256>>>(other, n, -dt);
  const double seconds = time_steps(steps, [&] { step(), std::swap(u, other); });

  double* error = device_array<double>(1);
  find_error<<<blocks_for(cells, 256), 256>>>(error, u, n, steps * dt);
  std::printf("error %.17g glups %.3f\n", to_host(error, 1)[0], 1e-9 * cells * steps / seconds);
}
