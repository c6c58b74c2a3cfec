/// How a DSL feeds a reduction from one block, so that the kernel vectorises and its bits do not
/// depend on the processor's vector width.
///
///   Lanes lanes(total, width);
///   for each row: for (Index x = 0; x < width; ++x) kernel(..., lanes.at(x, row));
///   lanes.flush([&](Index lane, Index row) { return address_of(lane, row); });
///
/// Each lane is an accumulator of its own. The DSL picks the width from the block alone. Even so,
/// a floating-point Sum depends on the blocks; through dsl/segments.hpp it does not.
#pragma once

#include <hpcweave/reduction.hpp>

#include <array>

namespace hpcweave {

template <class R> class Lanes;
template <class R> Lanes(R&, Index) -> Lanes<R>;

/// The reductions that kernels can be given.
template <class R>
concept LaneReduction = requires { sizeof(Lanes<R>); };

template <class T> class Lanes<Sum<T>> {
  using Partial = std::conditional_t<std::is_floating_point_v<T>, double, std::uint64_t>;

public:
  /// What a kernel gets for a Sum.
  class Lane {
  public:
    explicit Lane(Partial* sum) : sum_(sum) {}
    HPCWEAVE_PARALLEL_SAFE void operator+=(T term) const { *sum_ += static_cast<Partial>(term); }
    HPCWEAVE_PARALLEL_SAFE void operator-=(T term) const { *sum_ -= static_cast<Partial>(term); }

  private:
    Partial* sum_;
  };
  using AnyLane = Lane;
  /// Trivially copyable, so that the compiler keeps it in registers.
  struct View {
    Partial* sums;
    Lane at(Index lane, Index /*row*/) const { return Lane(sums + lane); }
    Lane at_any(Index lane, Index /*row*/) const { return Lane(sums + lane); }
  };

  Lanes(Sum<T>& total, Index width) : total_(total), sums_((width + 2 * fold - 1) / fold * fold) {}

  /// The lanes start a cache line, so that no vector straddles two.
  View view() {
    const auto address = reinterpret_cast<std::uintptr_t>(sums_.data());
    return {sums_.data() + -address / sizeof(Partial) % fold};
  }
  Lane at(Index lane, Index row) { return view().at(lane, row); }
  template <class Locate> HPCWEAVE_PARALLEL_SAFE void flush(const Locate& /*locate*/) {
    std::array<Partial, fold> folded{};
    const Partial* sums = view().sums;
    for (std::size_t first = 0; first + fold < sums_.size(); first += fold)
      for (std::size_t i = 0; i < fold; ++i) folded[i] += sums[first + i];
    Partial sum = 0;
    for (const Partial part : folded) sum += part;
    total_.contribute(sum);
  }

private:
  static constexpr std::size_t fold = 8;
  Sum<T>& total_;
  std::vector<Partial> sums_;
};

namespace detail {

template <class T, int Sign> class ExtremeLanes {
  using Best = Extreme<T, Sign>;
  static constexpr Index no_row = std::numeric_limits<Index>::max();

public:
  /// What a kernel gets for a Min or a Max. Of equal terms, that of the lowest row counts.
  template <bool RowsAscend> class Offers {
  public:
    Offers(T* best, Index* best_row, Index row) : best_(best), best_row_(best_row), row_(row) {}
    HPCWEAVE_PARALLEL_SAFE void offer(T term) const {
      const T best = *best_;
      const Index best_row = *best_row_;
      // The first term takes the lane even if it is the worst that there is.
      const bool is_earlier = (row_ < best_row) & (RowsAscend || !Best::beats(best, term));
      const bool beats = Best::beats(term, best);
      const Index keep = Index{beats | is_earlier} - 1;
      *best_row_ = (best_row & keep) | (row_ & ~keep);
      *best_ = (RowsAscend ? beats : keep == 0) ? term : best;
    }

  private:
    T* best_;
    Index* best_row_;
    Index row_;
  };
  using Lane = Offers<true>;
  using AnyLane = Offers<false>;
  struct View {
    T* best;
    Index* rows;
    Lane at(Index lane, Index row) const { return {best + lane, rows + lane, row}; }
    /// For rows that come in any order.
    AnyLane at_any(Index lane, Index row) const { return {best + lane, rows + lane, row}; }
  };

  ExtremeLanes(Extremum<T, Sign>& result, Index width)
      : result_(result), best_(width, Best::worst()), rows_(width, no_row) {}

  View view() { return {best_.data(), rows_.data()}; }
  /// Rows count from 0, and those of one lane must not fall.
  Lane at(Index lane, Index row) { return view().at(lane, row); }
  /// `locate(lane, row)` gives the address that the result reports.
  template <class Locate> HPCWEAVE_PARALLEL_SAFE void flush(const Locate& locate) {
    Best best;
    for (std::size_t lane = 0; lane < best_.size(); ++lane)
      if (rows_[lane] != no_row && !Best::beats(best.best, best_[lane]))
        best.add({best_[lane], locate(Index(lane), rows_[lane])});
    result_.contribute(best);
  }

private:
  Extremum<T, Sign>& result_;
  std::vector<T> best_;
  std::vector<Index> rows_;
};

} // namespace detail

template <class T> class Lanes<Min<T>> : public detail::ExtremeLanes<T, -1> {
  using detail::ExtremeLanes<T, -1>::ExtremeLanes;
};
template <class T> class Lanes<Max<T>> : public detail::ExtremeLanes<T, 1> {
  using detail::ExtremeLanes<T, 1>::ExtremeLanes;
};

} // namespace hpcweave
