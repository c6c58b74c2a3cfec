// Usage: push_plain SIDE STEPS
// Pushes SIDE² particles in one loop over two arrays. It neither wraps nor checks their positions.
#include "plasma.hpp"

int main(int /*argc*/, char** argv) {
  const long side = std::atol(argv[1]), steps = std::atol(argv[2]), count = side * side;
  const auto x = workload::allocate<double>(2 * count), v = workload::allocate<double>(2 * count);
  for (long i = 0; i < count; ++i) {
    const auto start = plasma::initial(i, 512);
    for (const int axis : {0, 1}) x[2 * i + axis] = start[axis], v[2 * i + axis] = start[2 + axis];
  }

  const double start = workload::now();
  for (long step = 0; step < steps; ++step) {
#pragma omp simd
    for (long i = 0; i < 2 * count; ++i) {
      v[i] *= 0.9999;
      x[i] += plasma::dt * v[i];
    }
  }
  const double seconds = workload::now() - start;

  double energy = 0;
  for (long i = 0; i < 2 * count; ++i) energy += v[i] * v[i];
  plasma::report(count, steps, seconds, energy);
}
