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

/// Mapping a room takes as long as sweeping a block, so each thread keeps those that it has used.
class SpareRooms {
public:
  ~SpareRooms() {
    while (!rooms_.empty()) unmap(pop());
  }

  std::span<std::byte> take(std::size_t least_bytes) {
    while (!rooms_.empty() && rooms_.back().size() < least_bytes) unmap(pop());
    return rooms_.empty() ? map_room(least_bytes) : pop();
  }
  void keep(std::span<std::byte> room) { rooms_.push_back(room); }

private:
  static void unmap(std::span<std::byte> room) {
    munmap(room.data(), room.size() + forbidden_bytes);
  }
  std::span<std::byte> pop() {
    const std::span<std::byte> room = rooms_.back();
    rooms_.pop_back();
    return room;
  }

  std::vector<std::span<std::byte>> rooms_;
};

thread_local SpareRooms spare_rooms;

} // namespace

Fence::Fence(const Reading& reading, ByteView all)
    : reading_(reading), first_(all.data()), room_(spare_rooms.take(all.size())),
      end_(std::to_address(room_.end())) {
  own_fences.push_back(this);
  struct sigaction handler = {};
  handler.sa_sigaction = on_fault;
  handler.sa_flags = SA_SIGINFO;
  const std::lock_guard lock(handler_mutex);
  if (fence_count++ == 0) sigaction(SIGSEGV, &handler, &outer_handler);
}

Fence::~Fence() {
  std::erase(own_fences, this);
  spare_rooms.keep(room_);
  const std::lock_guard lock(handler_mutex);
  if (--fence_count == 0) sigaction(SIGSEGV, &outer_handler, nullptr);
}

void Fence::move_exactly(std::byte* to, const std::byte* from, std::size_t bytes) noexcept {
  std::copy_backward(from - bytes, from, to);
}

// The fault is in the kernel's own code, so no lock of the C library is held.
void Fence::on_fault(int signal, siginfo_t* fault, void* /*context*/) {
  for (const Fence* fence : own_fences) {
    const std::size_t beyond = std::uintptr_t(fault->si_addr) - std::uintptr_t(fence->end_);
    const Index size = fence->row_size_;
    if (beyond < forbidden_bytes)
      stop_with(fence->reading_.index_error(
          size + Index(beyond / fence->reading_.store->element_size()), size));
  }
  sigaction(signal, &outer_handler, nullptr);
  std::raise(signal);
}

} // namespace hpcweave::usgrid::detail
