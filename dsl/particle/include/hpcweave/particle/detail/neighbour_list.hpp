/// One block's neighbour lists, laid out so that a vector's lanes work on different particles.
///
/// Each particle meets its neighbours one after another, in the order of their buckets and then of
/// their slots. So a result depends neither on the vector's width nor on the block's shape.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hpcweave::particle::detail {

/// A place in a block's arrays, which hold its own particles and then those around it.
using Slot = std::uint32_t;

/// How many particles the pair loop serves at once.
inline constexpr int lanes = 4;

struct SlotRange {
  Slot first = 0, count = 0;
};

/// The buckets of a block and of the ring around it.
struct Neighbourhood {
  int dimensions;
  std::array<int, 3> inner; ///< The block's buckets along each axis.
  std::array<int, 3> ring;  ///< The ring's depth in buckets.
  /// With x fastest. The block's own buckets hold slots 0, 1, 2... in this order.
  std::vector<SlotRange> buckets;

  int extent(int axis) const { return inner[axis] + 2 * ring[axis]; }
  Slot own_count() const;
};

/// The particles in a Neighbourhood, by slot, and how far their lists reach.
struct Bodies {
  const double* positions;
  /// If there are any, the cutoff of a pair is the sum of its two. None is above half of `cutoff`.
  const double* radii;
  double cutoff, skin;

  double reach() const { return cutoff + skin; }
};

class Sieve;

class NeighbourList {
public:
  /// One neighbour for each particle of a slice. Slice `s` serves slots `s * lanes` and up.
  using Row = std::array<Slot, lanes>;

  class Writer;

  /// Lists for each own particle all others within the pair's cutoff and the skin, and perhaps a
  /// few just past that. Lists are padded with the slot `nobody`.
  void build(const Neighbourhood& around, const Bodies& bodies, Slot nobody, const Sieve& sieve);
  /// Takes over lists in which slot `s` has the neighbours `others[s + k * pitch]`, for each `k`
  /// below `counts[s]`.
  void assign(std::span<const Slot> counts, const Slot* others, std::size_t pitch, Slot nobody);

  std::span<const Row> rows(std::size_t slice) const {
    return {rows_.data() + slice_starts_[slice], rows_.data() + slice_starts_[slice + 1]};
  }
  /// The number listed, without padding.
  std::int64_t pairs() const { return pairs_; }

private:
  std::vector<Row> rows_;
  std::vector<std::size_t> slice_starts_{0};
  std::int64_t pairs_ = 0;
};

} // namespace hpcweave::particle::detail
