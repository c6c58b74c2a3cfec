#include "device.hpp"

#include <hpcweave/aspects/gpu/form.hpp>
#include <hpcweave/aspects/gpu/jobs.hpp>
#include <hpcweave/detail/own_files.hpp>
#include <hpcweave/settings.hpp>

#include <cfenv>
#include <dlfcn.h>

namespace hpcweave::gpu {
namespace {

using namespace cuda;

constexpr int oldest_cuda = 11000, oldest_architecture = 7;
constexpr const char* way_out = ", or build without the gpu aspect";

struct Calls {
#define HPCWEAVE_MEMBER(name, symbol, ...) Result (*name)(__VA_ARGS__);
  HPCWEAVE_CUDA_CALLS(HPCWEAVE_MEMBER)
#undef HPCWEAVE_MEMBER
};

/// While one lives, what the driver does with files and arithmetic is not the program's doing.
struct InDriver {
  detail::OwnFiles files;
  detail::OwnArithmetic arithmetic;
};

/// Ranks take the GPUs of their node in turn.
int rank_on_node() {
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                           "MV2_COMM_WORLD_LOCAL_RANK", "PALS_LOCAL_RANKID", "SLURM_LOCALID"})
    if (const std::optional<double> rank = number_setting(name)) return int(*rank);
  return 0;
}

class Driver {
public:
  static inline constinit std::atomic<bool> is_open = false;

  /// With its context current on this thread.
  static const Driver& get() {
    static const Driver driver;
    thread_local bool is_current = false;
    if (!std::exchange(is_current, true))
      driver.check(driver.calls.context_set_current(driver.context_), "be used by this thread");
    return driver;
  }

  void check(Result result, const std::string& action) const {
    if (result == Result::success) return;
    const char* name = "an unknown error";
    calls.get_error_name(result, &name);
    if (result == Result::illegal_address ||
        (Result::hardware_stack_error <= result && result <= Result::launch_failed))
      stop_with(Error("a kernel has crashed on the GPU with ", name,
                      "; look for an index out of bounds, as with the serial build under "
                      "-fsanitize=address"));
    stop_with(Error("the GPU cannot ", action, ": ", name));
  }

  Calls calls{};
  int multiprocessors = 0;
  std::size_t memory = 0;
  Stream aside = nullptr;
  Event event = nullptr;

private:
  Driver() {
    const InDriver own;
    load_calls();
    const Device device = choose_device();
    const int major = attribute(DeviceAttribute::compute_capability_major, device);
    if (major < oldest_architecture)
      stop_with(Error("this GPU has compute capability ", major, ".x, and hpcweave needs ",
                      oldest_architecture, ".0; use a newer one", way_out));
    multiprocessors = attribute(DeviceAttribute::multiprocessor_count, device);
    check(calls.primary_context_retain(&context_, device), "start");
    check(calls.context_set_current(context_), "start");
    std::size_t free = 0;
    check(calls.mem_get_info(&free, &memory), "start");
    constexpr int most_urgent = -100; // which the driver brings into its range
    check(calls.stream_create(&aside, stream_non_blocking, most_urgent), "start");
    check(calls.event_create(&event, event_disable_timing), "start");
    is_open = true;
  }

  void load_calls() {
    void* library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
      stop_with(Error("there is no NVIDIA driver (", dlerror(), "); run on a machine with a GPU",
                      way_out));
    bool has_all = true;
#define HPCWEAVE_LOAD(name, symbol, ...)                                                           \
  calls.name = reinterpret_cast<decltype(calls.name)>(dlsym(library, #symbol));                    \
  has_all &= calls.name != nullptr;
    HPCWEAVE_CUDA_CALLS(HPCWEAVE_LOAD)
#undef HPCWEAVE_LOAD
    int version = 0;
    if (calls.driver_get_version) calls.driver_get_version(&version);
    if (!has_all || (0 < version && version < oldest_cuda))
      stop_with(Error("the NVIDIA driver is for CUDA ", version / 1000, ".", version % 1000 / 10,
                      ", and hpcweave needs ", oldest_cuda / 1000, ".0; update it", way_out));
  }

  Device choose_device() const {
    int count = 0;
    if (const Result started = calls.init(0);
        started != Result::no_device && started != Result::stub_library) {
      check(started, "start");
      check(calls.device_get_count(&count), "start");
    }
    if (count == 0)
      stop_with(Error("the NVIDIA driver finds no GPU; check CUDA_VISIBLE_DEVICES and what the job "
                      "has asked for",
                      way_out));
    Device device = 0;
    check(calls.device_get(&device, rank_on_node() % count), "start");
    return device;
  }

  int attribute(DeviceAttribute which, Device device) const {
    int value = 0;
    check(calls.device_get_attribute(&value, which, device), "start");
    return value;
  }

  Context context_ = nullptr;
};

template <class Call, class... Arguments>
void call(Call Calls::* which, const char* action, Arguments... arguments) {
  const detail::OwnFiles own;
  const Driver& driver = Driver::get();
  if (const Result result = (driver.calls.*which)(arguments...); result != Result::success)
    driver.check(result, action);
}

/// Where this thread's work goes.
thread_local Stream stream = nullptr;
std::uint64_t fork_count = 0;

/// Has the coming work of `later` wait for all that `earlier` has been given.
void order(Stream earlier, Stream later) {
  call(&Calls::event_record, "order its work", Driver::get().event, earlier);
  call(&Calls::stream_wait_event, "order its work", later, Driver::get().event, 0);
}

} // namespace

void wait() {
  if (Driver::is_open) call(&Calls::stream_synchronize, "finish its work", stream);
}

void device::open() { Driver::get(); }
int device::multiprocessors() { return Driver::get().multiprocessors; }
std::size_t device::memory() { return Driver::get().memory; }

// The driver has read memory that is not pinned by the time that it returns.
void device::upload(Pointer to, ByteView from) {
  if (!from.empty())
    call(&Calls::copy_to_device_async, "copy", to, from.data(), from.size(), stream);
}

void device::download(std::span<std::byte> to, Pointer from) {
  if (to.empty()) return;
  call(&Calls::copy_to_host_async, "copy", to.data(), from, to.size(), stream);
  wait();
}

void device::copy(Pointer to, Pointer from, std::size_t size) {
  if (size > 0) call(&Calls::copy_on_device_async, "copy", to, from, size, stream);
}

void device::clear(Pointer to, std::size_t size) {
  if (size > 0) call(&Calls::set_bytes_async, "clear memory", to, 0, size, stream);
}

Function device::compile(const char* ptx, const char* name) {
  const InDriver own;
  const Driver& driver = Driver::get();
  std::array<char, 4096> log{};
  std::array options{JitOption::error_log_buffer, JitOption::error_log_buffer_size_bytes};
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
  Module module = nullptr;
  const Result result =
      driver.calls.module_load_data(&module, ptx, options.size(), options.data(), values.data());
  driver.check(result, std::string("compile a kernel (") + log.data() + ")");
  Function kernel = nullptr;
  call(&Calls::module_get_function, "find a kernel", &kernel, module, name);
  return kernel;
}

void device::launch(Function kernel, std::int64_t blocks, void** arguments) {
  call(&Calls::launch_kernel, "start a kernel", kernel, unsigned(blocks), 1, 1, block_size, 1, 1, 0,
       stream, arguments, nullptr);
}

device::Aside::Aside() : outer_(std::exchange(stream, Driver::get().aside)) {}

device::Aside::~Aside() {
  if (outer_ != stream) order(stream, outer_);
  stream = outer_;
}

void device::fork() {
  order(nullptr, Driver::get().aside);
  ++fork_count;
}

std::uint64_t device::forks() { return fork_count; }

bool device::computes_as_host() {
  if (std::fegetround() != FE_TONEAREST || fegetexcept() != 0) return false;
#ifdef __SSE__
  constexpr unsigned flags = 0x3f, default_mode = 0x1f80;
  return (__builtin_ia32_stmxcsr() & ~flags) == default_mode;
#else
  const volatile double least = std::numeric_limits<double>::denorm_min();
  return least + least > 0;
#endif
}

Buffer::Buffer(std::size_t size, const std::string& purpose) : size_(size) {
  if (size == 0) return;
  const detail::OwnFiles own;
  const Driver& driver = Driver::get();
  DevicePointer address = 0;
  Result result = driver.calls.mem_alloc(&address, size);
  if (result == Result::out_of_memory && device::free_spare_memory) {
    device::free_spare_memory();
    result = driver.calls.mem_alloc(&address, size);
  }
  if (result == Result::out_of_memory) {
    std::size_t free = 0, total = 0;
    driver.calls.mem_get_info(&free, &total);
    stop_with(Error("the GPU's memory is full: ", purpose, " needs ", (size >> 20) + 1,
                    " MiB, and ", free >> 20, " of ", total >> 20,
                    " are free; use more GPUs, or a smaller problem"));
  }
  driver.check(result, "allocate memory");
  address_ = address;
}

// These fail for a global field that outlives the driver, which has then freed all.
Buffer::~Buffer() {
  if (address_ == 0) return;
  const detail::OwnFiles own;
  const Driver& driver = Driver::get();
  for (const Stream each : {Stream{}, driver.aside}) driver.calls.stream_synchronize(each);
  driver.calls.mem_free(address_);
}

Pointer Buffer::reserve(std::size_t size, const std::string& purpose) {
  if (size > size_) {
    *this = {};
    *this = Buffer(aligned(size + size / 8), purpose);
  }
  return address_;
}

} // namespace hpcweave::gpu
