/// Checks the indices of a kernel that takes its RowOf as a plain std::span, which checks none.
///
/// Rows are moved one at a time to the end of a page, after which no memory follows. Touching what
/// lies there ends the program with the error that a RowOf would have thrown.
#pragma once

#include <hpcweave/usgrid/around.hpp>

#include <csignal>

namespace hpcweave::usgrid::detail {

/// It belongs to the thread that made it.
class Fence {
public:
  /// For the rows of one block, whose values are `all`.
  HPCWEAVE_PARALLEL_SAFE Fence(const Reading& reading, ByteView all, bool is_written);
  Fence(const Fence&) = delete;
  HPCWEAVE_PARALLEL_SAFE ~Fence();

  /// Releases the last row, and holds the entries `row`. Returns where the block's values would
  /// start if all had moved with it.
  HPCWEAVE_PARALLEL_SAFE void* hold(Stretch row);
  /// Moves the row back.
  HPCWEAVE_PARALLEL_SAFE void release();

private:
  static void on_fault(int signal, siginfo_t* fault, void* context);
  std::size_t bytes(Id entries) const { return entries * reading_.store->element_size(); }

  const Reading& reading_;
  std::byte* values_;
  bool is_written_;
  std::span<std::byte> room_; ///< the forbidden pages follow it
  Stretch row_;
};

} // namespace hpcweave::usgrid::detail
