/// Memory that is mapped twice in a row, so that a window can slide along it for ever, with
/// constant strides and nothing to move, and yet touch the same cache lines again and again.
#pragma once

#include <hpcweave/geometry.hpp>

#include <sys/types.h>

#include <cstddef>
#include <memory>

namespace hpcweave::tile {

class CircularBuffer {
public:
  /// Makes it `size` bytes long, or a little longer. What it held may be lost.
  void fit(Index size);
  /// Where the bytes from `position` on lie, up to a whole buffer's length of them.
  std::byte* at(Index position) const { return memory_.get() + position % size(); }

private:
  struct Unmap {
    Index size;
    void operator()(std::byte* memory) const;
  };

  Index size() const { return memory_ ? memory_.get_deleter().size : 0; }

  std::unique_ptr<std::byte, Unmap> memory_;
  pid_t process_ = 0; ///< that mapped it, and shares it with any child that it forks
};

} // namespace hpcweave::tile
