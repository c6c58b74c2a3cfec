/// The argument that `interpolate(field)` becomes.
#pragma once

#include <hpcweave/coupling/detail/lookahead.hpp>
#include <hpcweave/coupling/detail/numbers.hpp>
#include <hpcweave/coupling/detail/workshop.hpp>

namespace hpcweave::coupling::detail {

/// The sum of the values that a particle covers from `first` on, along the first `Axes`. The k-th
/// along an axis counts `weight_of(axis, k)` times.
template <Shape S, int Axes, class T>
HPCWEAVE_PART_OF_SWEEP inline auto weighted_sum(const T* first, const Sheet& sheet,
                                                const auto& weight_of) {
  if constexpr (Axes == 0) {
    return Numbers<T>::of(*first);
  } else {
    constexpr int axis = Axes - 1;
    const Index stride = axis == 0 ? 1 : sheet[axis].stride;
    const auto term = [&](int k) {
      return weight_of(axis, k) * weighted_sum<S, axis>(first + k * stride, sheet, weight_of);
    };
    if constexpr (S == Shape::linear)
      return term(0) + term(1);
    else
      return term(0) + term(1) + term(2);
  }
}

template <Shape S, int D, class T>
HPCWEAVE_PART_OF_SWEEP inline T interpolated(const T* first, const Sheet& sheet,
                                             [[maybe_unused]] const auto& weight_of) {
  if constexpr (S == Shape::nearest)
    return *first;
  else
    return Numbers<T>::element(weighted_sum<S, D>(first, sheet, weight_of));
}

/// It interpolates a whole batch beforehand, so that the kernel's own loop can vectorise.
template <Shape S, class T, int D> struct InterpolatingCursor {
  const Vec<D>* positions;
  const T* values;
  Sheet sheet;
  Lookahead lookahead;
  Slot batch_start = 0;
  std::array<T, Feet<S, D>::most> batch = {};

  HPCWEAVE_PART_OF_SWEEP void begin_batch(Slot first, Slot end) {
    batch_start = first;
    Feet<S, D> feet __attribute__((uninitialized));
    feet.find(sheet, positions + first, end - first);
    lookahead.during(first, end - first, [&](Index i) {
      const auto weight_of = [&](int axis, int k) { return feet.weights[axis][k][i]; };
      batch[i] = interpolated<S, D>(values + feet.offsets[i], sheet, weight_of);
    });
  }
  T take(Slot slot) const { return batch[Index{slot} - batch_start]; }
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the loop passes its own local.
  static const T& parameter(const T& value) { return value; }
  void put(Slot, const T&) {}
  void finish() {}
};

/// Its ports are the positions and the sheet.
template <Shape S, class T, int D>
struct Interpolated : particle::detail::ArgumentOf<InterpolatingCursor<S, T, D>> {
  static constexpr std::size_t access_count = 2;

  Interpolated(Store& positions, Reading& reading) : positions(positions), reading(reading) {}
  void declare(dsl::Declaration& kernel) const {
    kernel.add({&positions, dsl::Use::read_first});
    reading.cutouts.add_to(kernel);
  }
  std::uint64_t digest() const { return width_of(S); }
  InterpolatingCursor<S, T, D> open(const dsl::Piece& piece, std::size_t port) const {
    return {piece.in<Vec<D>>(port), piece.in<T>(port + 1), reading.sheets.of(*piece.block),
            Lookahead(piece, piece.ports.size())};
  }

  Store& positions;
  Reading& reading;
};

} // namespace hpcweave::coupling::detail

namespace hpcweave::dsl {

template <coupling::Shape S, class T, int D>
struct Single<coupling::detail::Interpolated<S, T, D>> : PlainSingle {
  using Argument = coupling::detail::Interpolated<S, T, D>;
  static constexpr std::size_t table_count = 1;

  static void declare(const Argument& argument, Needs& needs) {
    needs.tables.push_back(argument.reading.table());
  }
  Single(const Argument& /*argument*/, const Spot& spot, NoTerm& /*term*/) {
    const auto& sheet = *spot.table<coupling::detail::Sheet>(0);
    const Vec<D> position = spot.in<Vec<D>>()[spot.at.x];
    const T* first = spot.piece.in<T>(spot.port + 1);
    Vec<D> fractions{};
#pragma GCC unroll 3
    for (int axis = 0; axis < D; ++axis) {
      const coupling::detail::Foot foot = sheet[axis].foot(position[axis]);
      first += foot.first * sheet[axis].stride;
      fractions[axis] = foot.fraction;
    }
    value = coupling::detail::interpolated<S, D>(first, sheet, [&](int axis, int k) {
      return coupling::detail::weight<S>(k, fractions[axis]);
    });
  }
  const T& parameter() const { return value; }

  T value;
};

} // namespace hpcweave::dsl
