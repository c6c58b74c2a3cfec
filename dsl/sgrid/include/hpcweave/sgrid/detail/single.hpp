/// A kernel for one cell; see dsl/elementwise.hpp.
#pragma once

#include <hpcweave/dsl/elementwise.hpp>
#include <hpcweave/sgrid/detail/rows.hpp>

namespace hpcweave::sgrid::detail {

/// The slot that the argument's cursor makes.
template <class Argument> class SingleSlot : public dsl::PlainSingle {
public:
  SingleSlot(const Argument& argument, const dsl::Spot& spot, dsl::NoTerm& /*term*/)
      : slot_(cursor(argument, spot).slot(spot.at)) {}

  auto& parameter() { return slot_.value; }
  void finish() { slot_.finish(); }

private:
  static auto cursor(const Argument& argument, const dsl::Spot& spot) {
    auto cursor = argument.open(spot.piece, spot.port);
    if constexpr (Argument::Walker::reads_around)
      if (!spot.piece.is_covered) cursor.record_in(spot.piece.ports[spot.port].touched);
    return cursor;
  }

  decltype(std::declval<typename Argument::Walker>().slot({})) slot_;
};

} // namespace hpcweave::sgrid::detail

namespace hpcweave::dsl {

template <> struct Single<sgrid::detail::Rows> : PlainSingle {
  static constexpr bool can_check = true, writes_at_finish = true;

  Single(const sgrid::detail::Rows& /*loop*/, const Spot& /*spot*/, NoTerm& /*term*/) {}
  void operator()(const auto& function, auto&&... singles) const {
    [&](auto&&... parameters) { function(parameters...); }(singles.parameter()...);
    (singles.finish(), ...);
  }
};

template <class T, int D>
struct Single<sgrid::detail::Read<T, D>> : sgrid::detail::SingleSlot<sgrid::detail::Read<T, D>> {
  using Single::SingleSlot::SingleSlot;
};
template <class T, int D>
struct Single<sgrid::detail::MappedRead<T, D>>
    : sgrid::detail::SingleSlot<sgrid::detail::MappedRead<T, D>> {
  using Single::SingleSlot::SingleSlot;
};
template <class T>
struct Single<sgrid::detail::Write<T>> : sgrid::detail::SingleSlot<sgrid::detail::Write<T>> {
  using Single::SingleSlot::SingleSlot;
};
template <class Function>
struct Single<sgrid::detail::Computed<Function>>
    : sgrid::detail::SingleSlot<sgrid::detail::Computed<Function>> {
  using Single::SingleSlot::SingleSlot;
};

template <class R> struct Single<sgrid::detail::Reduce<R>> : SingleLane<R> {
  static void declare(const sgrid::detail::Reduce<R>& argument, Needs& needs) {
    needs.reductions.push_back(argument.reduction);
  }
  Single(const sgrid::detail::Reduce<R>& /*argument*/, const Spot& spot, SingleLane<R>::Term& term)
      : SingleLane<R>(term, spot.piece.box.lo + spot.at) {}
  auto parameter() { return this->ordered(); }
};

template <class T> struct Single<sgrid::detail::Add<T>> : PlainSingle {
  using Term = SegmentTerm;

  static void declare(const sgrid::detail::Add<T>& argument, Needs& needs) {
    needs.has_seams = argument.seams != nullptr;
    needs.reductions.push_back(needs.has_seams ? static_cast<Reduction*>(argument.seams.get())
                                               : argument.total);
    needs.segments = argument.segments;
  }
  Single(const sgrid::detail::Add<T>& /*argument*/, const Spot& /*spot*/, Term& term)
      : lane(&term.sum) {}
  auto& parameter() { return lane; }

  typename sgrid::detail::Add<T>::Lane lane;
};

template <class R> struct Single<sgrid::detail::ReduceArray<R>> : SingleBins<R> {
  static void declare(const sgrid::detail::ReduceArray<R>& argument, Needs& needs) {
    needs.reductions.push_back(&argument.array.reduction());
  }
  Single(const sgrid::detail::ReduceArray<R>& argument, const Spot& spot, BinTerms<R>& bins)
      : SingleBins<R>(argument.array, bins, spot.piece.box.lo + spot.at) {}
};

} // namespace hpcweave::dsl
