/// A kernel for one element; see dsl/elementwise.hpp.
#pragma once

#include <hpcweave/dsl/elementwise.hpp>
#include <hpcweave/usgrid/detail/increments.hpp>
#include <hpcweave/usgrid/detail/reduced.hpp>

namespace hpcweave::dsl {

/// Elements that are not members keep their values.
template <> struct Single<usgrid::detail::Stretches> : PlainSingle {
  static constexpr std::size_t table_count = 1;

  static void declare(const usgrid::detail::Stretches& loop, Needs& needs) {
    if (const usgrid::detail::Members* members = loop.members)
      needs.tables.emplace_back(members->edition(),
                                [members](const Block& block) { return members->flags(block); });
    else
      needs.tables.emplace_back();
  }
  Single(const usgrid::detail::Stretches& loop, const Spot& spot, NoTerm& /*term*/)
      : is_member(!loop.members || spot.table<char>(0)[spot.at.x] != 0) {}
  void operator()(const auto& kernel, auto&&... singles) const {
    if (is_member) kernel(singles.parameter()...);
    (singles.finish(), ...);
  }

  bool is_member;
};

template <class T, Use How> struct Single<usgrid::detail::Direct<T, How>> : PlainSingle {
  using Argument = usgrid::detail::Direct<T, How>;

  Single(const Argument& /*argument*/, const Spot& spot, NoTerm& /*term*/)
      : value(spot.in<T>()[spot.at.x]), spot(spot) {}
  Argument::Parameter parameter() { return value; }
  void finish() {
    if constexpr (Argument::is_written) spot.out<T>()[spot.at.x] = value;
  }

  T value;
  Spot spot;
};

/// With a device, every target has a row.
template <class T>
struct Single<usgrid::detail::Total<T>> : Single<usgrid::detail::Direct<T, Use::modify>> {
  using Single<usgrid::detail::Direct<T, Use::modify>>::Single;
};

} // namespace hpcweave::dsl

namespace hpcweave::usgrid::detail {

/// The entries in the element's row of the links that are its table of that `number`.
inline Stretch entries_at(const dsl::Spot& spot, std::size_t number) {
  const RowStarts starts = PackedRows(spot.table<Id>(number)).starts();
  return {starts[Id(spot.at.x)], starts[Id(spot.at.x) + 1]};
}

/// The element's values in a Store that has one for each entry of its first table.
template <class T, Use How> auto values_at(const dsl::Spot& spot) {
  const auto [begin, end] = entries_at(spot, 0);
  if constexpr (How == Use::read) {
    return dsl::fenced(std::span(spot.in<T>() + begin, end - begin));
  } else {
    for (Id k = begin; k < end; ++k) spot.out<T>()[k] = How == Use::scratch ? T{} : spot.in<T>()[k];
    return dsl::fenced(std::span(spot.out<T>() + begin, end - begin));
  }
}

} // namespace hpcweave::usgrid::detail

namespace hpcweave::dsl {

template <class T, Use How> struct Single<usgrid::detail::PerEntry<T, How>> : PlainSingle {
  using Argument = usgrid::detail::PerEntry<T, How>;
  static constexpr std::size_t table_count = 1;

  static void declare(const Argument& argument, Needs& needs) {
    needs.tables.emplace_back(argument.links_.store());
  }
  Single(const Argument& argument, const Spot& spot, NoTerm& /*term*/)
      : row(usgrid::detail::values_at<T, How>(spot), &argument.reading_) {}
  Argument::Parameter parameter() const { return row; }

  Argument::Parameter row;
};

template <class T> struct Single<usgrid::detail::Increments<T>> : PlainSingle {
  using Argument = usgrid::detail::Increments<T>;
  static constexpr std::size_t table_count = 1;

  static void declare(const Argument& argument, Needs& needs) {
    needs.tables.emplace_back(argument.scatter_.links().store());
  }
  Single(const Argument& argument, const Spot& spot, NoTerm& /*term*/)
      : terms(usgrid::detail::values_at<T, Use::scratch>(spot)), reading(&argument.reading_) {}
  Argument::Parameter parameter() const { return {terms, reading}; }

  std::span<T> terms;
  const usgrid::detail::Reading* reading;
};

template <class T>
struct Single<usgrid::detail::Assembly<T>> : Single<usgrid::detail::Increments<T>> {
  using Argument = usgrid::detail::Assembly<T>;
  using Base = Single<usgrid::detail::Increments<T>>;
  static constexpr std::size_t table_count = Base::table_count + 2;

  static void declare(const Argument& argument, Needs& needs) {
    Base::declare(argument, needs);
    needs.tables.emplace_back(argument.rows_.store());
    needs.tables.emplace_back(argument.columns_.store());
  }
  Single(const Argument& argument, const Spot& spot, NoTerm& term)
      : Base(argument, spot, term), rows(usgrid::detail::entries_at(spot, 1).size()),
        columns(usgrid::detail::entries_at(spot, 2).size()) {}
  Argument::Parameter parameter() const {
    return {this->terms.data(), rows, columns, this->reading};
  }

  int rows, columns;
};

/// What the Singles of one hop and of two share.
template <class T> struct Single<usgrid::detail::Indirect<T>> : PlainSingle {
  using Argument = usgrid::detail::Indirect<T>;
  using Id = usgrid::Id;
  static constexpr std::size_t table_count = 2;

  static void declare(const Argument& argument, Needs& needs) {
    const usgrid::detail::Links& links = argument.links_;
    if (!links.replays()) needs.obstacle = "its set does not use MMAT";
    needs.tables.emplace_back(links.store());
    needs.tables.emplace_back(
        links.edition(), [&links](const Block& block) { return bytes_of(links.offsets(block)); });
  }
  Single(const Argument& argument, const Spot& spot)
      : starts(usgrid::detail::PackedRows(spot.table<Id>(0)).starts()),
        offsets(spot.table<Id>(1) + 1), slots(argument.slots(spot.in<T>(), offsets[-1])) {}

  usgrid::detail::RowStarts starts;
  const Id* offsets;
  usgrid::detail::Slots<T> slots;
};

template <class T> struct Single<usgrid::detail::OneHop<T>> : Single<usgrid::detail::Indirect<T>> {
  Single(const usgrid::detail::Indirect<T>& argument, const Spot& spot, NoTerm& /*term*/)
      : Single<usgrid::detail::Indirect<T>>(argument, spot), row(usgrid::Id(spot.at.x)) {}
  usgrid::Around<T> parameter() const {
    const usgrid::Id begin = this->starts[row];
    return {this->slots, {this->offsets + begin, std::size_t(this->starts[row + 1] - begin)}};
  }

  usgrid::Id row;
};

template <class T> struct Single<usgrid::detail::Arrivals<T>> : Single<usgrid::detail::OneHop<T>> {
  using Single<usgrid::detail::OneHop<T>>::Single;
};

template <class T> struct Single<usgrid::detail::TwoHop<T>> : Single<usgrid::detail::Indirect<T>> {
  using Base = Single<usgrid::detail::Indirect<T>>;
  static constexpr std::size_t table_count = Base::table_count + 1;

  static void declare(const usgrid::detail::TwoHop<T>& argument, Needs& needs) {
    Base::declare(argument, needs);
    needs.tables.emplace_back(argument.first_.store());
  }
  Single(const usgrid::detail::TwoHop<T>& argument, const Spot& spot, NoTerm& /*term*/)
      : Base(argument, spot), rows(usgrid::detail::entries_at(spot, Base::table_count)) {}
  usgrid::TwoHops<T> parameter() const { return {this->slots, this->offsets, this->starts, rows}; }

  usgrid::detail::Stretch rows;
};

template <class R> struct Single<usgrid::detail::Reduced<R>> : SingleLane<R> {
  using Argument = usgrid::detail::Reduced<R>;
  static_assert(Argument::width == LaneTerm::width);
  static constexpr std::size_t table_count = 1;

  static void declare(const Argument& argument, Needs& needs) {
    needs.reductions.push_back(&argument.reduction_);
    needs.tables.emplace_back(*argument.set_.numbers());
  }
  Single(const Argument& /*argument*/, const Spot& spot, SingleLane<R>::Term& term)
      : SingleLane<R>(term, {spot.table<usgrid::Id>(0)[spot.at.x], 0, 0}) {}
  Argument::Parameter parameter() { return this->unordered(); }
};

template <class R> struct Single<usgrid::detail::ReducedArray<R>> : SingleBins<R> {
  using Argument = usgrid::detail::ReducedArray<R>;
  static constexpr std::size_t table_count = 1;

  static void declare(const Argument& argument, Needs& needs) {
    needs.reductions.push_back(&argument.array_.reduction());
    needs.tables.emplace_back(*argument.set_.numbers());
  }
  Single(const Argument& argument, const Spot& spot, BinTerms<R>& bins)
      : SingleBins<R>(argument.array_, bins, {spot.table<usgrid::Id>(0)[spot.at.x], 0, 0}) {}
};

} // namespace hpcweave::dsl
