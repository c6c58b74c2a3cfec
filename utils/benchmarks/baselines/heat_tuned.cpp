// samples/sgrid/heat.cpp by hand: one vectorised OpenMP sweep a step, in strips of rows so that
// three planes of a strip stay in cache. Usage: heat_tuned N STEPS
#include <algorithm>
#include <bit>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <sys/mman.h>
#include <utility>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const long n = std::atol(argv[1]), steps = std::atol(argv[2]);
  constexpr long pad = 8, strip = 48, huge_page = 2 << 20;
  const long row = (n + 2 * pad - 1) / pad * pad + pad, plane = row * (n + 2),
             size = plane * (n + 2);
  const auto allocate = [&] {
    const long bytes = (size * 8 / huge_page + 1) * huge_page;
    auto* memory = static_cast<double*>(std::aligned_alloc(huge_page, bytes));
    madvise(memory, bytes, MADV_HUGEPAGE);
    std::fill_n(memory, size, 1.0);
    return memory + plane + row + pad;
  };
  double *u = allocate(), *next = allocate();
  for (long k = 0; k < n; ++k)
    for (long j = 0; j < n; ++j)
      for (long i = 0; i < n; ++i)
        u[k * plane + j * row + i] = 1.0 + double((7 * i + 13 * j + 29 * k) % 101) / 101.0;

  const auto start = std::chrono::steady_clock::now();
  for (long step = 0; step < steps; ++step) {
#pragma omp parallel for schedule(static)
    for (long first = 0; first < n; first += strip)
      for (long k = 0; k < n; ++k)
        for (long j = first; j < std::min(first + strip, n); ++j) {
          const double* in = u + k * plane + j * row;
          double* out = next + k * plane + j * row;
#pragma omp simd
          for (long i = 0; i < n; ++i)
            out[i] = 0.4 * in[i] + 0.1 * (in[i + 1] + in[i - 1] + in[i + row] + in[i - row] +
                                          in[i + plane] + in[i - plane]);
        }
    std::swap(u, next);
  }
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  unsigned long checksum = 0;
  for (long k = 0; k < n; ++k)
    for (long j = 0; j < n; ++j)
      for (long i = 0; i < n; ++i)
        checksum += std::bit_cast<unsigned long>(u[k * plane + j * row + i]) *
                    (2 * ((k * n + j) * n + i) + 1);
  std::printf("glups %.3f checksum %016lx\n", 1e-9 * double(n * n * n * steps) / time.count(),
              checksum);
}
