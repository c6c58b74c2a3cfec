/// What a run of kernels needs if a box is to compute all of them from old values alone: how far
/// beyond the box each kernel must compute, and how far behind the one before it must stay.
#pragma once

#include <hpcweave/aspects/tile/job.hpp>

#include <optional>

namespace hpcweave::tile {

/// Distances beyond the low and high sides of a box.
struct Margin {
  Address lo, hi;

  static Margin of(dsl::Reach reach);
  Box around(const Box& box) const { return {box.lo - lo, box.hi + hi}; }

  friend bool operator==(const Margin&, const Margin&) = default;
  friend Margin operator+(const Margin& a, const Margin& b) { return {a.lo + b.lo, a.hi + b.hi}; }
  friend Margin operator|(const Margin& a, const Margin& b) {
    return {upper(a.lo, b.lo), upper(a.hi, b.hi)};
  }
};

/// Rows are cut at multiples of this many cells, so that vector loops stay aligned.
inline constexpr Index row_unit = 8;

constexpr Index round_up(Index size, Index unit) { return (size + unit - 1) / unit * unit; }

/// The values that one field holds when the chain starts, followed through writes and swaps. A
/// track has two buffers, between which it alternates whenever it is rewritten from its neighbours.
struct Track {
  LatticeField* holder = nullptr; ///< at the end
  Margin margin;                  ///< of the old values that a box needs
  bool is_written = false;
  int last_buffer = 0;
  Index last_lag = 0; ///< along the last axis

  Store& store() const { return holder->store(); }
};

/// Along the last axis, stages use a buffer only between these two lags. Track t has the buffers 2t
/// and 2t + 1.
struct Buffer {
  Index lead = std::numeric_limits<Index>::max(), trail = 0;

  bool is_used() const { return lead <= trail; }
};

/// What one access of a stage reads and writes.
struct Access {
  LatticeField* field = nullptr;
  const Sides* sides = nullptr;
  bool written = false;
  int in = 0, out = 0; ///< buffers
  dsl::Reach reach = 0;
  Margin reads; ///< `reach`
  Margin needs; ///< likewise, with the cells of which those beyond the grid are mirror images
};

/// One run of a kernel.
struct Stage {
  const Job* job = nullptr;
  std::vector<Access> accesses;
  Margin margin; ///< that it computes around a box
  Address lag;   ///< behind the tile's place
};

struct Chain {
  /// `runs` holds a job once for each of its steps. None may have an `obstacle`, and only the
  /// last may reduce, since only that computes no cell twice.
  explicit Chain(std::span<const Job* const> runs);

  /// That along which the wavefront moves.
  int last_axis() const { return grid.dimensions - 1; }
  /// That buffer, while the next slab is loaded and the last one saved.
  Buffer with_copies(std::size_t buffer, Index slab) const;
  /// `box` without limits on the axes that wrap.
  Box unwrapped(Box box) const;
  /// `box` with `margin` around it, as far as that holds cells to compute.
  Box widened(const Box& box, const Margin& margin) const;
  /// Calls `visit(part, shift)` for the parts of `box` in each period of the axes that wrap, where
  /// `part.shifted(shift)` is on the grid.
  template <class Visit> void for_each_period(const Box& box, const Visit& visit) const;

  Lattice& grid;
  std::vector<Track> tracks;
  std::vector<Buffer> buffers;
  std::vector<Stage> stages;
  std::vector<Swap> swaps; ///< between the stages, in order
  std::array<bool, 3> wraps{};
  /// False if one field is read across the end of an axis that wraps, where another does not wrap.
  bool is_consistent = true;
  Margin margin; ///< the widest
  Address trail; ///< how far behind the tile's place a value may still be read

private:
  int track_of(LatticeField* field);
  void add_stage(const Job& job);
  void find_wraps();
  void find_margins();
  void find_lags();
};

/// What `job` does that keeps it out of any chain, if anything, as in "writes field 'u' twice".
std::optional<std::string> obstacle(const Job& job);
/// Whether `job` may throw, or read further than it has before.
bool may_fail(const Job& job);

template <class Visit> void Chain::for_each_period(const Box& box, const Visit& visit) const {
  if (box.empty()) return;
  const Address& cells = grid.cells;
  Box periods = Box::cell({});
  for (int axis = 0; axis < 3; ++axis) {
    if (!wraps[axis]) continue;
    const auto period = [n = cells[axis]](Index i) { return (i < 0 ? i - n + 1 : i) / n; };
    periods.lo[axis] = period(box.lo[axis]);
    periods.hi[axis] = period(box.hi[axis] - 1) + 1;
  }
  for_each_address(periods, [&](Address period) {
    Box part = box;
    for (int axis = 0; axis < 3; ++axis) {
      if (!wraps[axis]) continue;
      part.lo[axis] = std::max(box.lo[axis], period[axis] * cells[axis]);
      part.hi[axis] = std::min(box.hi[axis], (period[axis] + 1) * cells[axis]);
    }
    visit(part, Address{} - period * cells);
  });
}

} // namespace hpcweave::tile
