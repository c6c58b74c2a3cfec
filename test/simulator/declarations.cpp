// Where the CUDA toolkit is installed, our declarations are checked against NVIDIA's header, and
// our symbols against its library.

// REQUIRES: cuda-header
// RUN: %clangxx -I%root/aspects/gpu/src %s /usr/local/cuda/lib64/stubs/libcuda.so -o %t

#if __has_include("/usr/local/cuda/include/cuda.h")

#include "/usr/local/cuda/include/cuda.h"
#include "cuda_api.hpp"

#include <type_traits>

namespace hpcweave::gpu::cuda {

/// NVIDIA's type for one of ours.
template <class T> struct Theirs : std::type_identity<T> {};
template <class T> using TheirType = typename Theirs<T>::type;
template <class T> struct Theirs<T*> : std::type_identity<TheirType<T>*> {};
template <class... T>
struct Theirs<Result(T...)> : std::type_identity<CUresult(TheirType<T>...)> {};
template <> struct Theirs<Result> : std::type_identity<CUresult> {};
template <> struct Theirs<Context> : std::type_identity<CUcontext> {};
template <> struct Theirs<Module> : std::type_identity<CUmodule> {};
template <> struct Theirs<Function> : std::type_identity<CUfunction> {};
template <> struct Theirs<Stream> : std::type_identity<CUstream> {};
template <> struct Theirs<Event> : std::type_identity<CUevent> {};
template <> struct Theirs<DeviceAttribute> : std::type_identity<CUdevice_attribute> {};
template <> struct Theirs<JitOption> : std::type_identity<CUjit_option> {};

// A symbol that the header renames, as it does those with a `_v2`, would be the outdated call.
#define EXPANDED(symbol) #symbol
#define CHECK_CALL(name, symbol, ...)                                                              \
  TheirType<Result(__VA_ARGS__)>* name = symbol;                                                   \
  static_assert(sizeof(#symbol) == sizeof(EXPANDED(symbol)));
HPCWEAVE_CUDA_CALLS(CHECK_CALL)

#define CHECK_RESULT(name, theirs, value) static_assert((theirs) == (value));
HPCWEAVE_CUDA_RESULTS(CHECK_RESULT)

template <class T> constexpr bool same(T ours, unsigned theirs) {
  return sizeof(T) == sizeof(TheirType<T>) && unsigned(ours) == theirs;
}
using enum DeviceAttribute;
using enum JitOption;
static_assert(same(multiprocessor_count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
static_assert(same(compute_capability_major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR));
static_assert(same(compute_capability_minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
static_assert(same(error_log_buffer, CU_JIT_ERROR_LOG_BUFFER));
static_assert(same(error_log_buffer_size_bytes, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES));
static_assert(same(stream_non_blocking, CU_STREAM_NON_BLOCKING));
static_assert(same(event_disable_timing, CU_EVENT_DISABLE_TIMING));

} // namespace hpcweave::gpu::cuda

#endif

int main() {}
