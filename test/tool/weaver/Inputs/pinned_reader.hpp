// Stands for a device: io_uring pins a buffer once, and then fills it past the page table.
#pragma once

#include <linux/capability.h>
#include <linux/io_uring.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstdint>

class PinnedReader {
public:
  PinnedReader(void* first, std::size_t bytes)
      : buffer_{first, bytes}, ring_(open_ring(layout_)),
        works_(syscall(SYS_io_uring_register, ring_, IORING_REGISTER_BUFFERS, &buffer_, 1) == 0) {}

  /// False where the system forbids it.
  bool works() const { return works_; }

  /// Returns how many bytes it has read.
  int read(int descriptor) const {
    io_uring_sqe& request = *map<io_uring_sqe>(IORING_OFF_SQES, 0);
    request.opcode = IORING_OP_READ_FIXED;
    request.fd = descriptor;
    request.addr = reinterpret_cast<std::uintptr_t>(buffer_.iov_base);
    request.len = buffer_.iov_len;
    ++*map<unsigned>(IORING_OFF_SQ_RING, layout_.sq_off.tail);
    syscall(SYS_io_uring_enter, ring_, 1, 1, IORING_ENTER_GETEVENTS, nullptr, 0);
    const unsigned done = (*map<unsigned>(IORING_OFF_CQ_RING, layout_.cq_off.head))++;
    return map<io_uring_cqe>(IORING_OFF_CQ_RING, layout_.cq_off.cqes)[done % layout_.cq_entries].res;
  }

private:
  /// The system does not count the pages that it pins for the superuser.
  static int open_ring(io_uring_params& layout) {
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    __user_cap_data_struct none[2]{};
    syscall(SYS_capset, &header, none);
    return int(syscall(SYS_io_uring_setup, 1, &layout));
  }

  template <class T> T* map(off_t part, unsigned offset) const {
    void* first = mmap(nullptr, offset + sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED, ring_, part);
    return reinterpret_cast<T*>(static_cast<char*>(first) + offset);
  }

  iovec buffer_;
  io_uring_params layout_{};
  int ring_;
  bool works_;
};
