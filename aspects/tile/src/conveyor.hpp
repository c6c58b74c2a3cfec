/// Copies between memory and the scratch buffers, a little at a time.
///
/// A core waits for only a few cache lines at once, so it would idle through a long copy. Instead,
/// sweeps do a share between their runs of cells, where it hides behind their arithmetic.
#pragma once

#include <hpcweave/dsl/piece.hpp>

namespace hpcweave::tile {

class Conveyor final : dsl::Chore {
public:
  enum class Direction { in, out };

  /// Copies are made in order. Both windows have the same format.
  void add(Direction direction, Window from, Window to, Address shape, std::size_t element_size);
  /// Has a sweep over a box of that shape make this share of all copies, as `Paces` counts it.
  dsl::Traversal share(Address shape, Index parts);
  /// Makes all copies that are left, and starts over.
  void finish();

private:
  /// Rows of bytes.
  struct Move {
    std::byte *from, *to;
    Index length, rows, from_pitch, to_pitch;
    Direction direction;
  };
  struct Cursor {
    std::size_t move = 0;
    Index row = 0, offset = 0;
    Index done = 0; ///< in bytes, but a line at least for each row
  };

  void do_some() noexcept override { work_until(copied_.done + per_run_); }
  void work_until(Index done);
  template <class Visit> void advance(Cursor& cursor, Index done, const Visit& visit) const;

  std::vector<Move> moves_;
  Cursor prefetched_, copied_;
  Index all_ = 0, parts_ = 0, per_run_ = 0;
};

} // namespace hpcweave::tile
