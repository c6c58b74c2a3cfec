/// The calls that libcuda.so.1 exports. They check handles and the calling thread's context, and
/// turn errors into results. The work is `Gpu`'s.
#include "driver/gpu.hpp"
#include "driver/settings.hpp"

#include <fcntl.h>
#include <mutex>
#include <optional>
#include <sys/syscall.h>
#include <unistd.h>

namespace hpcweave::simulator {
namespace {

/// The objects behind one kind of handle. No handle is given out twice.
template <class Handle, class T> class Handles {
public:
  Handle add(T object) {
    objects_.emplace(next_, std::move(object));
    return std::bit_cast<Handle>(next_++);
  }
  T& operator[](Handle handle) {
    const auto found = objects_.find(Word(handle));
    if (found == objects_.end())
      throw Error{Result::invalid_handle, hex(Word(handle)) + " is no live handle"};
    return found->second;
  }

private:
  std::map<Word, T> objects_;
  Word next_ = 0x100;
};

struct Driver {
  const Settings settings;
  std::mutex mutex;
  bool is_initialized = false;
  std::optional<Gpu> gpu;
  Handles<cuda::Module, Module*> modules;
  Handles<cuda::Function, Function*> functions;
  Handles<cuda::Stream, Streams::Id> streams;
  Handles<cuda::Event, Streams::Mark> events;
};

/// Never destroyed, since the program's own destructors may still call.
Driver& driver() {
  static Driver& instance = *new Driver;
  return instance;
}

thread_local cuda::Context current_context = nullptr;

/// Appends in one write, so that the ranks of a run can share the file. It calls the system
/// itself, since the mpi aspect lets only the lead rank write through the C library.
[[gnu::destructor]] void write_report() {
  const char* path = std::getenv("SIMULATED_GPU_REPORT");
  if (!path || !*path || !driver().gpu) return;
  const std::string report = driver().gpu->report();
  const long file = syscall(SYS_openat, AT_FDCWD, path, O_WRONLY | O_CREAT | O_APPEND, 0666);
  if (file < 0 || syscall(SYS_write, file, report.data(), report.size()) != std::ssize(report) ||
      syscall(SYS_close, file) != 0)
    std::perror((std::string("simulated GPU: cannot write ") + path).c_str());
}

void require(bool holds, const char* otherwise) {
  if (!holds) throw Error{Result::invalid_value, otherwise};
}

template <class T> T& out(T* pointer) {
  require(pointer, "the pointer for the result is null");
  return *pointer;
}

Result failure(const Error& error, const char* call) {
  if (!error.message.empty())
    std::fprintf(stderr, "simulated GPU: %s: %s\n", call, error.message.c_str());
  return error.result;
}

/// Runs a call that may come before `cuInit`.
template <class F> Result at_any_time(const char* call, F body) {
  const std::lock_guard lock(driver().mutex);
  try {
    body();
    return Result::success;
  } catch (const Error& error) {
    return failure(error, call);
  } catch (const std::bad_alloc&) {
    return Result::out_of_memory;
  }
}

template <class F> Result after_init(const char* call, F body) {
  return at_any_time(call, [&] {
    if (!driver().is_initialized) throw Error{Result::not_initialized, "cuInit has not succeeded"};
    body();
  });
}

Gpu& current_gpu() {
  if (!current_context) throw Error{Result::invalid_context, "this thread has no current context"};
  Gpu& gpu = *driver().gpu;
  if (gpu.fault() != Result::success) throw Error{gpu.fault()};
  return gpu;
}

template <class F> Result in_context(const char* call, F body) {
  return after_init(call, [&] { body(current_gpu()); });
}

void check_device(cuda::Device device) {
  if (device < 0 || device >= driver().settings.devices)
    throw Error{Result::invalid_device, "there is no device " + std::to_string(device)};
}

cuda::Context primary_context() {
  return driver().gpu ? reinterpret_cast<cuda::Context>(&*driver().gpu) : nullptr;
}

Streams::Id id_of(cuda::Stream stream) {
  return stream ? driver().streams[stream] : Streams::default_stream;
}

void write_log(const std::string& message, std::span<cuda::JitOption> options, void** values) {
  char* log = nullptr;
  void** size = nullptr;
  for (const cuda::JitOption option : options) {
    if (option == cuda::JitOption::error_log_buffer)
      log = static_cast<char*>(*values);
    else if (option == cuda::JitOption::error_log_buffer_size_bytes)
      size = values;
    else
      require(false, "the simulator does not know an option");
    ++values;
  }
  if (!log || !size || !*size) return;
  const Word written = message.copy(log, unsigned(Word(*size)) - 1);
  log[written] = '\0';
  *size = std::bit_cast<void*>(written);
}

} // namespace

using cuda::Context, cuda::Device, cuda::DeviceAttribute, cuda::DevicePointer;
using cuda::JitOption, cuda::Stream;

extern "C" {
#pragma GCC visibility push(default)

Result cuInit(unsigned flags) {
  return at_any_time(__func__, [&] {
    require(flags == 0, "the flags must be 0");
    if (driver().settings.devices == 0) throw Error{Result::no_device};
    driver().is_initialized = true;
  });
}

Result cuDriverGetVersion(int* version) {
  return at_any_time(__func__, [&] { out(version) = driver().settings.platform.driver_version; });
}

Result cuGetErrorName(Result error, const char** name) {
  return at_any_time(__func__, [&] {
    out(name) = nullptr;
#define HPCWEAVE_NAME(ours, theirs, value)                                                         \
  if (error == Result::ours) *name = #theirs;
    HPCWEAVE_CUDA_RESULTS(HPCWEAVE_NAME)
#undef HPCWEAVE_NAME
    if (!*name) throw Error{Result::invalid_value};
  });
}

// Devices and contexts.

Result cuDeviceGetCount(int* count) {
  return after_init(__func__, [&] { out(count) = driver().settings.devices; });
}

Result cuDeviceGet(Device* device, int ordinal) {
  return after_init(__func__, [&] {
    check_device(ordinal);
    out(device) = ordinal;
  });
}

Result cuDeviceGetAttribute(int* value, DeviceAttribute attribute, Device device) {
  return after_init(__func__, [&] {
    check_device(device);
    const int capability = driver().settings.platform.capability;
    switch (attribute) {
    case DeviceAttribute::multiprocessor_count: out(value) = 2; return;
    case DeviceAttribute::compute_capability_major: out(value) = capability / 10; return;
    case DeviceAttribute::compute_capability_minor: out(value) = capability % 10; return;
    }
    require(false, "the simulator does not know the attribute");
  });
}

Result cuDevicePrimaryCtxRetain(Context* context, Device device) {
  return after_init(__func__, [&] {
    check_device(device);
    auto& gpu = driver().gpu;
    if (!gpu) gpu.emplace(device, driver().settings.memory_bytes, driver().settings.seed);
    require(gpu->ordinal() == device, "the simulator gives a process only one device");
    out(context) = primary_context();
  });
}

Result cuCtxSetCurrent(Context context) {
  return after_init(__func__, [&] {
    if (context && context != primary_context())
      throw Error{Result::invalid_context, "no such context"};
    current_context = context;
  });
}

// Modules and kernels.

Result cuModuleLoadDataEx(cuda::Module* module, const void* ptx, unsigned option_count,
                          JitOption* options, void** values) {
  return in_context(__func__, [&](Gpu& gpu) {
    require(ptx, "the text is null");
    try {
      out(module) = driver().modules.add(
          &gpu.load(static_cast<const char*>(ptx), driver().settings.platform));
    } catch (const Error& error) {
      write_log(error.message, {options, option_count}, values);
      throw;
    }
    write_log("", {options, option_count}, values);
  });
}

Result cuModuleGetFunction(cuda::Function* function, cuda::Module module, const char* name) {
  return in_context(__func__, [&](Gpu&) {
    require(name, "the name is null");
    for (Function& candidate : driver().modules[module]->functions) {
      if (!candidate.is_kernel || candidate.code.empty() || candidate.name != name) continue;
      out(function) = driver().functions.add(&candidate);
      return;
    }
    throw Error{Result::not_found};
  });
}

Result cuLaunchKernel(cuda::Function function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                      Stream stream, void** arguments, void** extra) {
  return in_context(__func__, [&](Gpu& gpu) {
    require(!extra, "the simulator does not know extra options");
    gpu.launch(*driver().functions[function], {grid_x, grid_y, grid_z}, {block_x, block_y, block_z},
               shared_bytes, arguments, id_of(stream));
  });
}

// Memory.

Result cuMemGetInfo_v2(std::size_t* free, std::size_t* total) {
  return in_context(__func__, [&](Gpu& gpu) {
    out(total) = gpu.memory().capacity();
    out(free) = *total - gpu.memory().used();
  });
}

Result cuMemAlloc_v2(DevicePointer* address, std::size_t bytes) {
  return in_context(__func__, [&](Gpu& gpu) {
    require(bytes > 0, "the size is 0");
    out(address) = gpu.memory().allocate(bytes, Memory::Kind::allocation);
  });
}

Result cuMemFree_v2(DevicePointer address) {
  return in_context(__func__, [&](Gpu& gpu) {
    if (address == 0) return;
    gpu.wait_for(gpu.streams().end_of_all());
    gpu.memory().free(address);
  });
}

Result cuMemcpyHtoDAsync_v2(DevicePointer to, const void* from, std::size_t bytes, Stream stream) {
  return in_context(__func__,
                    [&](Gpu& gpu) { gpu.copy_to_device(to, from, bytes, id_of(stream)); });
}

Result cuMemcpyDtoHAsync_v2(void* to, DevicePointer from, std::size_t bytes, Stream stream) {
  return in_context(__func__, [&](Gpu& gpu) { gpu.copy_to_host(to, from, bytes, id_of(stream)); });
}

Result cuMemcpyDtoDAsync_v2(DevicePointer to, DevicePointer from, std::size_t bytes,
                            Stream stream) {
  return in_context(__func__,
                    [&](Gpu& gpu) { gpu.copy_on_device(to, from, bytes, id_of(stream)); });
}

Result cuMemsetD8Async(DevicePointer to, unsigned char value, std::size_t bytes, Stream stream) {
  return in_context(__func__,
                    [&](Gpu& gpu) { gpu.set_bytes(to, std::byte(value), bytes, id_of(stream)); });
}

// Streams and events.

// A priority is a hint, which promises no order.
Result cuStreamCreateWithPriority(Stream* stream, unsigned flags, int /*priority*/) {
  return in_context(__func__, [&](Gpu& gpu) {
    require((flags & ~cuda::stream_non_blocking) == 0, "the simulator does not know the flags");
    out(stream) = driver().streams.add(gpu.streams().create(/*blocking=*/flags == 0));
  });
}

Result cuStreamSynchronize(Stream stream) {
  return in_context(__func__, [&](Gpu& gpu) { gpu.wait_for(gpu.streams().end_of(id_of(stream))); });
}

Result cuStreamWaitEvent(Stream stream, cuda::Event event, unsigned flags) {
  return in_context(__func__, [&](Gpu& gpu) {
    require(flags == 0, "the simulator does not know the flags");
    gpu.streams().order_after(id_of(stream), driver().events[event]);
  });
}

Result cuEventCreate(cuda::Event* event, unsigned flags) {
  return in_context(__func__, [&](Gpu&) {
    require((flags & ~cuda::event_disable_timing) == 0, "the simulator does not know the flags");
    out(event) = driver().events.add({});
  });
}

Result cuEventRecord(cuda::Event event, Stream stream) {
  return in_context(
      __func__, [&](Gpu& gpu) { driver().events[event] = gpu.streams().end_of(id_of(stream)); });
}

#pragma GCC visibility pop
} // extern "C"

} // namespace hpcweave::simulator

namespace hpcweave::gpu::cuda {
#define HPCWEAVE_CHECK(name, symbol, ...)                                                          \
  static_assert(std::is_same_v<decltype(simulator::symbol), Result(__VA_ARGS__)>);
HPCWEAVE_CUDA_CALLS(HPCWEAVE_CHECK)
#undef HPCWEAVE_CHECK
} // namespace hpcweave::gpu::cuda
