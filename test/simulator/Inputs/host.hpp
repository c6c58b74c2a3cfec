/// What the tests' host programs share: the driver's calls, and a way to run a kernel from a file.
#pragma once

#include "cuda_api.hpp"

#include <cstdio>
#include <cstdlib>

namespace hpcweave::gpu::cuda {
#define DECLARE(name, symbol, ...) extern "C" Result symbol(__VA_ARGS__);
HPCWEAVE_CUDA_CALLS(DECLARE)
#undef DECLARE
} // namespace hpcweave::gpu::cuda
using namespace hpcweave::gpu::cuda;

using Word = unsigned long long;

inline const char* name_of(Result result) {
  const char* name = nullptr;
  cuGetErrorName(result, &name);
  return name;
}

inline void check(Result result) {
  if (result == Result::success) return;
  std::fprintf(stderr, "%s\n", name_of(result));
  std::exit(1);
}

inline void open_device() {
  Context context = nullptr;
  check(cuInit(0));
  check(cuDevicePrimaryCtxRetain(&context, 0));
  check(cuCtxSetCurrent(context));
}

inline Module load(const char* path) {
  char* text = nullptr;
  std::size_t capacity = 0;
  std::FILE* file = std::fopen(path, "r");
  if (!file || getdelim(&text, &capacity, '\0', file) < 0) std::abort();
  std::fclose(file);
  Module module = nullptr;
  check(cuModuleLoadDataEx(&module, text, 0, nullptr, nullptr));
  std::free(text);
  return module;
}

inline DevicePointer allocate(std::size_t bytes) {
  DevicePointer address = 0;
  check(cuMemAlloc_v2(&address, bytes));
  return address;
}

template <class... Arguments>
void launch(Module module, const char* name, unsigned blocks, unsigned threads, Stream stream,
            Arguments... arguments) {
  Function kernel = nullptr;
  void* pointers[] = {static_cast<void*>(&arguments)...};
  check(cuModuleGetFunction(&kernel, module, name));
  check(cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, 64, stream, pointers, nullptr));
}
