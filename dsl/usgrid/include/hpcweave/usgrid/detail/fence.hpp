/// Checks the indices of a kernel that takes its RowOf as a plain std::span, which checks none.
///
/// Rows are copied one at a time to the end of a page, after which no memory follows. Touching what
/// lies there ends the program with the error that a RowOf would have thrown.
#pragma once

#include <hpcweave/usgrid/around.hpp>

#include <atomic>
#include <csignal>
#include <cstring>

namespace hpcweave::usgrid::detail {

/// It belongs to the thread that made it.
class Fence {
public:
  /// For the rows of one block, whose values are `all`.
  HPCWEAVE_PARALLEL_SAFE Fence(const Reading& reading, ByteView all);
  Fence(const Fence&) = delete;
  HPCWEAVE_PARALLEL_SAFE ~Fence();

  /// A copy of `row` that ends at the fence.
  template <class T> HPCWEAVE_PARALLEL_SAFE std::span<T> hold(std::span<T> row) {
    row_size_ = std::ssize(row);
    move(end_, end_of(row), row.size_bytes(), end_of(row) - first_);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    return {reinterpret_cast<T*>(end_) - row.size(), row.size()};
  }
  /// Moves that copy back.
  template <class T> HPCWEAVE_PARALLEL_SAFE void release(std::span<T> row) const {
    move(end_of(row), end_, row.size_bytes(), end_of(row) - first_);
  }

private:
  template <class T> static std::byte* end_of(std::span<T> row) {
    return const_cast<std::byte*>(std::to_address(std::as_bytes(row).end()));
  }
  /// Copies the `bytes` before `from` to those before `to`. Whole lines take an instruction each,
  /// so it takes more, if there are that many `available`.
  static void move(std::byte* to, const std::byte* from, std::size_t bytes, std::size_t available) {
    constexpr std::size_t line = 64;
    if (bytes + line > available) [[unlikely]]
      return move_exactly(to, from, bytes);
    std::size_t back = 0;
    do {
      back += line;
      std::memcpy(to - back, from - back, line);
      // Or else the compiler makes one call of the loop.
      std::atomic_signal_fence(std::memory_order_seq_cst);
    } while (back < bytes);
  }
  [[gnu::cold]] static void move_exactly(std::byte* to, const std::byte* from,
                                         std::size_t bytes) noexcept;
  static void on_fault(int signal, siginfo_t* fault, void* context);

  const Reading& reading_;
  const std::byte* first_;
  std::span<std::byte> room_;
  std::byte* end_; ///< of the room; the forbidden pages follow
  Index row_size_ = 0;
};

/// A row for a kernel: itself, or its copy at a Fence.
template <class T> class FencedRow {
public:
  /// `fence` may be null.
  FencedRow(std::span<T> row, Fence* fence)
      : home_(row), given_(fence ? fence->hold(row).data() : row.data()), fence_(fence) {}
  FencedRow(const FencedRow&) = delete;
  ~FencedRow() {
    if (!std::is_const_v<T> && fence_) fence_->release(home_);
  }

  std::span<T> values() const { return {given_, home_.size()}; }

private:
  std::span<T> home_;
  T* given_;
  Fence* fence_;
};

} // namespace hpcweave::usgrid::detail
