// Usage: scenarios PTX KERNEL BLOCKS THREADS N   runs a kernel on eight zeros, and prints them
//        scenarios PTX SCENARIO                  uses the driver in one of the ways below

#include "host.hpp"

#include <cfenv>
#include <cstring>

namespace {

constexpr std::size_t bytes = 8 * sizeof(Word);
Module module;
DevicePointer data;

void print_data() {
  Word words[8];
  check(cuMemcpyDtoHAsync_v2(words, data, bytes, nullptr));
  std::printf("data");
  for (const Word word : words) std::printf(" %llx", word);
  std::printf(" end\n");
}

void say(const char* what, Result result) { std::printf("%s: %s\n", what, name_of(result)); }

Stream new_stream(unsigned flags) {
  Stream stream = nullptr;
  check(cuStreamCreateWithPriority(&stream, flags, -1));
  return stream;
}

void fresh() {
  data = allocate(bytes);
  print_data();
  launch(module, "follow", 1, 1, nullptr, data, 0L);
  say("wait", cuStreamSynchronize(nullptr));
}

void freed() {
  check(cuMemFree_v2(data));
  say("free again", cuMemFree_v2(data));
  allocate(bytes);
  launch(module, "store_at", 1, 1, nullptr, data, 0L);
  say("wait", cuStreamSynchronize(nullptr));
  say("later", cuMemAlloc_v2(&data, 8));
}

void host_pointer() {
  const Word on_stack = 1;
  launch(module, "follow", 1, 1, nullptr, data, &on_stack);
  print_data();
}

void device_pointer() { std::printf("%llx\n", *__builtin_bit_cast(Word*, data)); }

void copies() {
  Word pageable = 1;
  for (; pageable <= 2; ++pageable)
    check(cuMemcpyHtoDAsync_v2(data + 8 * (pageable - 1), &pageable, 8, nullptr));
  check(cuMemcpyDtoDAsync_v2(data + 16, data, 16, nullptr));
  print_data();

  say("too long", cuMemcpyHtoDAsync_v2(data + 60, &pageable, 8, nullptr));
  say("overlap", cuMemcpyDtoDAsync_v2(data + 8, data, 16, nullptr));
  say("wrong way", cuMemcpyHtoDAsync_v2(Word(&pageable), &pageable, 8, nullptr));
}

void streams() {
  const Stream apart = new_stream(stream_non_blocking), blocking = new_stream(0);
  Event stored = nullptr;
  check(cuEventCreate(&stored, event_disable_timing));
  check(cuStreamSynchronize(nullptr));
  launch(module, "store_at", 1, 1, apart, data, 0L);
  check(cuEventRecord(stored, apart));
  launch(module, "store_at", 1, 1, apart, data, 1L);
  launch(module, "store_at", 1, 1, blocking, data, 2L);
  print_data();
  check(cuStreamWaitEvent(nullptr, stored, 0));
  print_data();

  check(cuStreamSynchronize(apart));
  print_data();
  say("no stream", cuStreamSynchronize(Stream(&stored)));
}

void variables() {
  for (int i = 0; i < 2; ++i) launch(module, "read_table", 1, 1, nullptr, data, 1L);
  print_data();
  Function kernel = nullptr;
  say("missing", cuModuleGetFunction(&kernel, module, "missing"));
  check(cuCtxSetCurrent(nullptr));
  say("no context", cuStreamSynchronize(nullptr));
}

void queries() {
  std::size_t free = 0, total = 0;
  check(cuMemGetInfo_v2(&free, &total));
  std::printf("used %zu\n", total - free);
}

void rounding_of_host() {
  std::fesetround(FE_UPWARD);
  launch(module, "roundings", 1, 1, nullptr, data, 1L);
  print_data();
  std::printf("kept %d raised %d\n", std::fegetround() == FE_UPWARD,
              std::fetestexcept(FE_ALL_EXCEPT));
}

constexpr struct {
  const char* name;
  void (*run)();
} scenarios[] = {{"fresh", fresh},
                 {"freed", freed},
                 {"host-pointer", host_pointer},
                 {"device-pointer", device_pointer},
                 {"copies", copies},
                 {"streams", streams},
                 {"variables", variables},
                 {"queries", queries},
                 {"rounding-of-host", rounding_of_host}};

} // namespace

int main(int count, char** arguments) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  open_device();
  module = load(arguments[1]);
  data = allocate(bytes);
  check(cuMemsetD8Async(data, 0, bytes, nullptr));
  if (count == 6) {
    launch(module, arguments[2], std::atoi(arguments[3]), std::atoi(arguments[4]), nullptr, data,
           std::atol(arguments[5]));
    print_data();
  }
  for (const auto& scenario : scenarios)
    if (count == 3 && std::strcmp(arguments[2], scenario.name) == 0) scenario.run();
}
