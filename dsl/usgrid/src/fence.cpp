#include <hpcweave/usgrid/detail/fence.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <mutex>

namespace hpcweave::usgrid::detail {
namespace {

constexpr std::size_t forbidden_bytes = std::size_t{16} << 20;

thread_local std::vector<const Fence*> own_fences;

// The handler is ours only while some thread has a fence.
std::mutex handler_mutex;
int fence_count = 0;
struct sigaction outer_handler;

std::span<std::byte> map_room(std::size_t least_bytes) {
  const auto page = std::size_t(sysconf(_SC_PAGESIZE));
  const std::size_t size = (least_bytes / page + 1) * page;
  void* first =
      mmap(nullptr, size + forbidden_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (first == MAP_FAILED || mprotect(first, size, PROT_READ | PROT_WRITE) != 0)
    throw std::bad_alloc();
  return {static_cast<std::byte*>(first), size};
}

} // namespace

Fence::Fence(const Reading& reading, ByteView all, bool is_written)
    : reading_(reading), values_(const_cast<std::byte*>(all.data())), is_written_(is_written),
      room_(map_room(all.size())) {
  own_fences.push_back(this);
  struct sigaction handler = {};
  handler.sa_sigaction = on_fault;
  handler.sa_flags = SA_SIGINFO;
  const std::lock_guard lock(handler_mutex);
  if (fence_count++ == 0) sigaction(SIGSEGV, &handler, &outer_handler);
}

Fence::~Fence() {
  std::erase(own_fences, this);
  munmap(room_.data(), room_.size() + forbidden_bytes);
  const std::lock_guard lock(handler_mutex);
  if (--fence_count == 0) sigaction(SIGSEGV, &outer_handler, nullptr);
}

void* Fence::hold(Stretch row) {
  release();
  row_ = row;
  std::copy_n(values_ + bytes(row.begin), bytes(row.size()), room_.last(bytes(row.size())).data());
  return room_.last(bytes(row.end)).data();
}

void Fence::release() {
  if (is_written_) std::ranges::copy(room_.last(bytes(row_.size())), values_ + bytes(row_.begin));
  row_ = {};
}

// The fault is in the kernel's own code, so no lock of the C library is held.
void Fence::on_fault(int signal, siginfo_t* fault, void* /*context*/) {
  for (const Fence* fence : own_fences) {
    const std::size_t beyond =
        std::uintptr_t(fault->si_addr) - std::uintptr_t(std::to_address(fence->room_.end()));
    const Index size = fence->row_.size();
    if (beyond < forbidden_bytes)
      stop_with(fence->reading_.index_error(size + Index(beyond / fence->bytes(1)), size));
  }
  sigaction(signal, &outer_handler, nullptr);
  std::raise(signal);
}

} // namespace hpcweave::usgrid::detail
