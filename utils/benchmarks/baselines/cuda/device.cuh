// What the hand-written CUDA programs share.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "../workload.hpp"

inline void check(cudaError_t result) {
  if (result == cudaSuccess) return;
  std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(result));
  std::exit(1);
}

/// Lives as long as the program.
template <class T> T* device_array(std::size_t count) {
  T* array = nullptr;
  check(cudaMalloc(&array, count * sizeof(T)));
  check(cudaMemset(array, 0, count * sizeof(T)));
  return array;
}

template <class T> T* to_device(const std::vector<T>& values) {
  T* array = device_array<T>(values.size());
  check(cudaMemcpy(array, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return array;
}

template <class T> std::vector<T> to_host(const T* array, std::size_t count) {
  std::vector<T> values(count);
  check(cudaMemcpy(values.data(), array, count * sizeof(T), cudaMemcpyDeviceToHost));
  return values;
}

inline unsigned blocks_for(long count, long each) { return unsigned((count + each - 1) / each); }

inline __device__ long thread_number() { return long(blockIdx.x) * blockDim.x + threadIdx.x; }

inline void finish() {
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
}

using Launch = std::function<void()>;

inline double least_seconds(const Launch& launch) {
  return workload::least_seconds([&] { launch(), finish(); });
}

/// Tunes a kernel for the GPU that it runs on.
inline Launch fastest(const std::vector<Launch>& variants) {
  std::vector<double> seconds;
  for (const Launch& variant : variants) seconds.push_back(least_seconds(variant));
  return variants[std::min_element(seconds.begin(), seconds.end()) - seconds.begin()];
}

/// The seconds that `steps` calls take, until the GPU has done their work.
inline double time_steps(long steps, const Launch& step) {
  finish();
  const double start = workload::now();
  for (long done = 0; done < steps; ++done) step();
  finish();
  return workload::now() - start;
}
