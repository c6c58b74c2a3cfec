/// The work that the host gives to kernels, as plain data that both read.
#pragma once

#include <hpcweave/aspects/gpu/code.hpp>
#include <hpcweave/detail/exact_sum.hpp>
#include <hpcweave/dsl/piece.hpp>

#include <bit>

namespace hpcweave::gpu {

inline constexpr int warp_size = 32, warps_per_block = 8, block_size = warp_size * warps_per_block;

// All parameters of a kernel must fit in 4096 bytes.
inline constexpr std::size_t most_ports = 24, most_terms = 16, largest_closure = 1024;

/// What one warp computes: `rows` times up to 64 elements along x, a `step` apart.
struct Strip {
  std::int32_t piece;
  std::int32_t x, y, z; ///< counted from the piece's first element; `x` may lie before that
  std::int32_t end;     ///< along x
  std::int32_t rows;
  /// If its segments may go on in another piece: where its piece's rows of them start, among those
  /// whose terms go to the host. Otherwise -1.
  std::int32_t seam;
};

/// The head of a piece's record. After it come a PortRecord for each port, and a Pointer for each
/// of the sweep's tables.
struct PieceRecord {
  Box box;
  const Block* block;
};
struct PortRecord {
  Pointer in, out;
};

/// What is the same in all pieces of one port.
struct PortShape {
  Address stride;
  Index word_stride;
  dsl::Reach valid;
  Box held; ///< reads beyond it give up
  Store* store;
};

/// Where the terms of SegmentTerms add up.
struct DigitSums {
  enum Special : unsigned { plus_infinity = 1, minus_infinity = 2, not_a_number = 4 };

  std::array<std::int64_t, hpcweave::detail::ExactSum::digit_count> digits;
  std::uint64_t special;
};

/// An array of few bins has many copies, so that threads seldom meet at one. A power of two.
constexpr Index copies_of_bins(Index bins, std::size_t bin_size) {
  return Index{1} << std::clamp(18 - int(std::bit_width(std::size_t(bins) * bin_size)), 0, 6);
}

template <std::size_t Ports> struct SweepJob {
  Pointer strips, pieces;
  std::int64_t strip_count;
  Address step;
  bool has_edges; ///< some port is not `held` everywhere
  Step* host_step;
  /// For each Term: DigitSums and then the segments at seams, the lanes of each piece, the copies
  /// of an array's bins, or a Partial for each block of threads.
  std::array<Pointer, most_terms> results;
  std::array<PortShape, Ports> ports;
};

static_assert(sizeof(SweepJob<most_ports>) + largest_closure + sizeof(Host) <= 4096);

// Each of the records below is the work of one warp, unless it says otherwise.

struct BoxCopy {
  Pointer from, to;
  Address from_stride, to_stride, shape;
};
/// One element, for one thread.
struct Pick {
  Pointer from, to;
};
struct CopyJob {
  Pointer boxes, picks;
  std::int64_t box_count, pick_count, element_size;
};

/// See dsl::Gathering::Shift.
struct ShiftRun {
  Pointer first;
  std::int64_t count;
  std::array<double, 3> by;
};
struct ShiftJob {
  Pointer runs;
  std::int64_t run_count, dimensions;
};

/// Items of a dsl::Routine, one for each lane.
struct ItemRun {
  std::int32_t block, first, count;
};
struct RoutineJob {
  Pointer runs;
  std::int64_t run_count;
};

/// Values beyond a side, for its function to set or change.
struct SidePatch {
  Pointer origin;
  Address stride;
  Index word_stride;
  Box box;
};
struct SideJob {
  Pointer patches;
  std::int64_t patch_count;
  double time;
};

} // namespace hpcweave::gpu
