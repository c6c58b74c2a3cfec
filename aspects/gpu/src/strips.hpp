/// Cuts the pieces of a launch into the strips that warps compute. It is pure.
#pragma once

#include <hpcweave/aspects/gpu/jobs.hpp>
#include <hpcweave/dsl/segments.hpp>

namespace hpcweave::gpu {

/// A piece's part of the segments at one x, which may go on in another piece.
struct Seam {
  std::size_t piece;
  Box box;
  Index segment;   ///< the x at which they begin
  Index first_row; ///< among those of all seams of a launch

  Index end_row() const { return first_row + box.shape().y * box.shape().z; }
};

struct Cutting {
  enum class Kind : Index {
    any,      ///< each element is computed once
    segments, ///< likewise, and each row of a strip is a segment
    seams,    ///< likewise, but pieces may end within segments
    lanes,    ///< a strip has 32 of the lanes of LaneTerm
    whole,    ///< a strip is a piece, and has only its first element
    lines,    ///< a strip has 32 of the lines that run along `step`, by their numbers
  };

  /// For pieces of these `boxes`.
  Cutting(Kind kind, dsl::Segments segments, std::span<const Box> boxes);
  /// For an ordered kernel whose cells look so far `behind`.
  explicit Cutting(Address behind);

  /// Those of the `pieces` of these numbers, in their order.
  std::vector<Seam> seams(std::span<const std::size_t> pieces, std::span<const Box> boxes) const;
  /// Appends the strips of one piece, which has these `seams`, in an order in which neighbours
  /// share what they read.
  void cut(std::size_t piece, const Box& box, std::span<const Seam> seams,
           std::vector<Strip>& strips) const;

  Kind kind;
  dsl::Segments segments;
  Address step; ///< from one row of a strip to the next
  Index rows;   ///< at most
};

} // namespace hpcweave::gpu
