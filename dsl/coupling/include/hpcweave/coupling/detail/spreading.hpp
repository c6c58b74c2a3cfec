/// The second launch of a deposit: each block of particles adds their amounts to its sheet, in the
/// order of their slots.
///
/// On a device a block has one thread for each *colour*. A value's colour is its indices modulo the
/// shape's width, so each particle covers just one value of each. Those threads need no atomics,
/// and keep the host's order.
#pragma once

#include <hpcweave/coupling/detail/lookahead.hpp>
#include <hpcweave/coupling/detail/workshop.hpp>

namespace hpcweave::coupling::detail {

/// An `Amount` is a Vec.
template <Shape S, class Amount, int D> struct Spreading : dsl::Argument {
  enum Port : std::size_t { positions_port, amounts_port, sums_port };
  static constexpr std::size_t access_count = 3;
  static constexpr int width = width_of(S);
  static constexpr Index colours = Index{width} * (D > 1 ? width : 1) * (D > 2 ? width : 1);

  dsl::Range range() const {
    return {engine.env, 0, [](const Block& /*block*/) { return colours; }};
  }
  void declare(dsl::Declaration& kernel) const {
    kernel.add(dsl::reads(engine.storage.position.store));
    kernel.add(dsl::reads(amounts));
    kernel.add({&sums, dsl::Use::scratch});
  }
  std::uint64_t digest() const { return width; }

  HPCWEAVE_PART_OF_SWEEP void sweep(const dsl::Piece& piece) const {
    const Sheet sheet = folding.sheets().of(*piece.block);
    const Vec<D>* positions = piece.in<Vec<D>>(positions_port);
    const Amount* given = piece.in<Amount>(amounts_port);
    Amount* values = piece.out<Amount>(sums_port);
    std::fill_n(values, sheet[D - 1].size * sheet[D - 1].stride, Amount{});
    const Lookahead lookahead(piece, sums_port);
    Feet<S, D> feet;
    // Of each layer along the last axis. Finding those vectorises too.
    alignas(Feet<S, D>) std::array<std::array<Amount, Feet<S, D>::most>, width> shares;
    for (Slot first = 0, end = engine.storage.count(*piece.block); first < end;
         first += feet.most) {
      const Slot count = std::min(feet.most, end - first);
      feet.find(sheet, positions + first, count);
      for (int k = 0; k < width; ++k)
        for (Index i = 0; i < count; ++i)
          shares[k][i] = feet.weights[D - 1][k][i] * given[first + i];
      lookahead.during(first, count, [&](Index i) {
        for_each_step([&](int k) {
          Amount* layer = values + feet.offsets[i] + k * Index{sheet[D - 1].stride};
          spread<D - 1>(shares[k][i], layer, sheet, feet, i);
        });
      });
    }
  }

  dsl::BlockTable table() const { return folding.loads(); }
  static void compute(const dsl::Spot& spot) {
    const auto& [sheet, count] = *spot.table<Folding::Load>(0);
    const Vec<D>* positions = spot.piece.in<Vec<D>>(positions_port);
    const Amount* given = spot.piece.in<Amount>(amounts_port);
    Amount* values = spot.piece.out<Amount>(sums_port);
    const int number = int(spot.at.x);
    const std::array colour{number % width, number / width % width, number / width / width};

    for (int z = colour[2]; z < sheet[2].size; z += width)
      for (int y = colour[1]; y < sheet[1].size; y += width)
        for (int x = colour[0]; x < sheet[0].size; x += width)
          values[x + y * sheet[1].stride + z * sheet[2].stride] = {};
    for (Slot slot = 0; slot < count; ++slot) {
      Amount share = given[slot];
      int offset = 0;
#pragma GCC unroll 3
      for (int axis = D - 1; axis >= 0; --axis) {
        const Foot foot = sheet[axis].foot(positions[slot][axis]);
        const int k = (colour[axis] + width - foot.first % width) % width;
        share = weight<S>(k, foot.fraction) * share;
        offset += (foot.first + k) * sheet[axis].stride;
      }
      values[offset] += share;
    }
  }

  HPCWEAVE_PART_OF_SWEEP static void for_each_step(const auto& visit) {
    visit(0);
    if constexpr (width > 1) visit(1);
    if constexpr (width > 2) visit(2);
  }

  /// Adds `share` to the values that particle `i` covers from `first` on, along the first `Axes`.
  template <int Axes>
  HPCWEAVE_PART_OF_SWEEP static void spread(const Amount share, Amount* first, const Sheet& sheet,
                                            const Feet<S, D>& feet, Index i) {
    if constexpr (Axes == 0) {
      *first += share;
    } else if constexpr (Axes == 1) {
      // As one vector, a row takes one load and one store.
      constexpr int count = Amount::size();
      using Row = Vec<width * count>;
      Row row;
      std::memcpy(&row, first, sizeof row);
      row += Row::from([&](int k) { return feet.weights[0][k / count][i] * share[k % count]; });
      std::memcpy(first, &row, sizeof row);
    } else {
      constexpr int axis = Axes - 1;
      for_each_step([&](int k) {
        spread<axis>(feet.weights[axis][k][i] * share, first + k * sheet[axis].stride, sheet, feet,
                     i);
      });
    }
  }

  Engine& engine;
  Folding& folding;
  Store &amounts, &sums;
};

} // namespace hpcweave::coupling::detail
