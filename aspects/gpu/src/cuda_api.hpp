/// The part of NVIDIA's driver API that we use, so that nothing needs the CUDA toolkit to build.
/// The aspect loads these calls from `libcuda.so.1`, and the simulator defines them. Every driver
/// since CUDA 11.0 exports them all.
#pragma once

#include <cstddef>

namespace hpcweave::gpu::cuda {

using Device = int;
using DevicePointer = unsigned long long;
using Context = struct OpaqueContext*;
using Module = struct OpaqueModule*;
using Function = struct OpaqueFunction*;
/// Null is the default stream, which is ordered with all streams that lack `stream_non_blocking`.
using Stream = struct OpaqueStream*;
using Event = struct OpaqueEvent*;

/// The results that we tell apart, as RESULT(our name, NVIDIA's name, value). There are others.
#define HPCWEAVE_CUDA_RESULTS(RESULT)                                                              \
  RESULT(success, CUDA_SUCCESS, 0)                                                                 \
  RESULT(invalid_value, CUDA_ERROR_INVALID_VALUE, 1)                                               \
  RESULT(out_of_memory, CUDA_ERROR_OUT_OF_MEMORY, 2)                                               \
  RESULT(not_initialized, CUDA_ERROR_NOT_INITIALIZED, 3)                                           \
  RESULT(deinitialized, CUDA_ERROR_DEINITIALIZED, 4)                                               \
  RESULT(stub_library, CUDA_ERROR_STUB_LIBRARY, 34)                                                \
  RESULT(no_device, CUDA_ERROR_NO_DEVICE, 100)                                                     \
  RESULT(invalid_device, CUDA_ERROR_INVALID_DEVICE, 101)                                           \
  RESULT(invalid_context, CUDA_ERROR_INVALID_CONTEXT, 201)                                         \
  RESULT(invalid_ptx, CUDA_ERROR_INVALID_PTX, 218)                                                 \
  RESULT(unsupported_ptx_version, CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222)                         \
  RESULT(invalid_handle, CUDA_ERROR_INVALID_HANDLE, 400)                                           \
  RESULT(not_found, CUDA_ERROR_NOT_FOUND, 500)                                                     \
  RESULT(illegal_address, CUDA_ERROR_ILLEGAL_ADDRESS, 700)                                         \
  RESULT(launch_out_of_resources, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, 701)                         \
  RESULT(hardware_stack_error, CUDA_ERROR_HARDWARE_STACK_ERROR, 714)                               \
  RESULT(illegal_instruction, CUDA_ERROR_ILLEGAL_INSTRUCTION, 715)                                 \
  RESULT(misaligned_address, CUDA_ERROR_MISALIGNED_ADDRESS, 716)                                   \
  RESULT(invalid_address_space, CUDA_ERROR_INVALID_ADDRESS_SPACE, 717)                             \
  RESULT(launch_failed, CUDA_ERROR_LAUNCH_FAILED, 719)

enum class Result : unsigned {
#define HPCWEAVE_ENUMERATOR(name, theirs, value) name = (value),
  HPCWEAVE_CUDA_RESULTS(HPCWEAVE_ENUMERATOR)
#undef HPCWEAVE_ENUMERATOR
};

enum class DeviceAttribute : unsigned {
  multiprocessor_count = 16,
  compute_capability_major = 75,
  compute_capability_minor = 76,
};

/// The value of the first is a `char*`. That of the second is a size, cast to `void*`.
enum class JitOption : unsigned { error_log_buffer = 5, error_log_buffer_size_bytes = 6 };

inline constexpr unsigned stream_non_blocking = 1;
inline constexpr unsigned event_disable_timing = 2;

/// The calls, as CALL(our name, exported symbol, parameters...). Each returns a `Result`.
// clang-format off
#define HPCWEAVE_CUDA_CALLS(CALL)                                                                  \
  CALL(init, cuInit, unsigned flags)                                                               \
  CALL(driver_get_version, cuDriverGetVersion, int* version)                                       \
  CALL(get_error_name, cuGetErrorName, Result error, const char** name)                            \
  CALL(device_get_count, cuDeviceGetCount, int* count)                                             \
  CALL(device_get, cuDeviceGet, Device* device, int ordinal)                                       \
  CALL(device_get_attribute, cuDeviceGetAttribute, int* value, DeviceAttribute attribute,          \
       Device device)                                                                              \
  CALL(primary_context_retain, cuDevicePrimaryCtxRetain, Context* context, Device device)          \
  CALL(context_set_current, cuCtxSetCurrent, Context context)                                      \
  CALL(module_load_data, cuModuleLoadDataEx, Module* module, const void* ptx,                      \
       unsigned option_count, JitOption* options, void** values)                                   \
  CALL(module_get_function, cuModuleGetFunction, Function* function, Module module,                \
       const char* name)                                                                           \
  CALL(mem_get_info, cuMemGetInfo_v2, std::size_t* free, std::size_t* total)                       \
  CALL(mem_alloc, cuMemAlloc_v2, DevicePointer* address, std::size_t bytes)                        \
  CALL(mem_free, cuMemFree_v2, DevicePointer address)                                              \
  CALL(copy_to_device_async, cuMemcpyHtoDAsync_v2, DevicePointer to, const void* from,             \
       std::size_t bytes, Stream stream)                                                           \
  CALL(copy_to_host_async, cuMemcpyDtoHAsync_v2, void* to, DevicePointer from, std::size_t bytes,  \
       Stream stream)                                                                              \
  CALL(copy_on_device_async, cuMemcpyDtoDAsync_v2, DevicePointer to, DevicePointer from,           \
       std::size_t bytes, Stream stream)                                                           \
  CALL(set_bytes_async, cuMemsetD8Async, DevicePointer to, unsigned char value, std::size_t bytes, \
       Stream stream)                                                                              \
  CALL(stream_create, cuStreamCreateWithPriority, Stream* stream, unsigned flags, int priority)    \
  CALL(stream_synchronize, cuStreamSynchronize, Stream stream)                                     \
  CALL(stream_wait_event, cuStreamWaitEvent, Stream stream, Event event, unsigned flags)           \
  CALL(event_create, cuEventCreate, Event* event, unsigned flags)                                  \
  CALL(event_record, cuEventRecord, Event event, Stream stream)                                    \
  CALL(launch_kernel, cuLaunchKernel, Function function, unsigned grid_x, unsigned grid_y,         \
       unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,                      \
       unsigned shared_bytes, Stream stream, void** arguments, void** extra)
// clang-format on

} // namespace hpcweave::gpu::cuda
