#include "circular_buffer.hpp"

#include <hpcweave/error.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace hpcweave::tile {

void CircularBuffer::fit(Index size) {
  const Index page = sysconf(_SC_PAGESIZE);
  size = (size + page - 1) / page * page;
  if (process_ == getpid() && size <= this->size() && this->size() <= size + size / 4) return;

  const auto check = [&](bool has_worked) {
    if (!has_worked)
      throw Error("cannot map ", size, " bytes for tiling: ", std::strerror(errno),
                  "; HPCWEAVE_TILE_DEPTH=1 turns tiling off");
  };
  const auto close_file = [](const int* file) { close(*file); };
  const int file = memfd_create("hpcweave-tile", MFD_CLOEXEC);
  check(file >= 0);
  const std::unique_ptr<const int, decltype(close_file)> closer(&file);
  check(ftruncate(file, size) == 0);

  void* both = mmap(nullptr, 2 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  check(both != MAP_FAILED);
  decltype(memory_) memory(static_cast<std::byte*>(both), {size});
  for (std::byte* half : {memory.get(), memory.get() + size})
    check(mmap(half, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_POPULATE, file,
               0) == half);
  memory_ = std::move(memory);
  process_ = getpid();
}

void CircularBuffer::Unmap::operator()(std::byte* memory) const { munmap(memory, 2 * size); }

} // namespace hpcweave::tile
