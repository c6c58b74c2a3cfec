/// Cuts the pieces of a launch into the strips that warps compute. It is pure.
#pragma once

#include <hpcweave/aspects/gpu/jobs.hpp>
#include <hpcweave/dsl/segments.hpp>

namespace hpcweave::gpu {

struct Cutting {
  enum class Kind : Index {
    any,      ///< each element is computed once
    segments, ///< likewise, and each row of a strip is a segment
    lanes,    ///< a strip has 32 of the lanes of LaneTerm
    whole,    ///< a strip is a piece, and has only its first element
  };

  /// For pieces of these `boxes`.
  Cutting(Kind kind, dsl::Segments segments, std::span<const Box> boxes);

  /// Appends those of one piece, in an order in which neighbours share what they read.
  void cut(std::int32_t piece, const Box& box, std::vector<Strip>& strips) const;

  Kind kind;
  dsl::Segments segments;
  Address step; ///< from one row of a strip to the next
  Index rows;   ///< at most
};

} // namespace hpcweave::gpu
