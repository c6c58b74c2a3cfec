/// The geometry of coupling. A block of particles works on its *sheet*: a small array with the
/// values of a field that those particles can cover, wherever in the block's leeway they are.
/// Beyond a side of the grid it goes on with the next indices.
#pragma once

#include <hpcweave/coupling/shape.hpp>
#include <hpcweave/particle/detail/kernels.hpp>
#include <hpcweave/sgrid/detail/field_state.hpp>

namespace hpcweave::coupling::detail {

using particle::detail::Engine, particle::detail::Slot, sgrid::detail::FieldState;

/// Where a particle is along one axis of a sheet.
struct Foot {
  int first;       ///< of the values that it covers
  double fraction; ///< see `weight`
};

struct SheetAxis {
  /// A particle beyond an open side counts as on that side.
  Foot foot(double x) const {
    double place = (x - origin) * scale + shift;
    place = place > least ? place : least;
    place = place < most ? place : most;
    const int index = int(place);
    // The particle may have been wrapped to the other end of the domain.
    const int image = index + (index < lowest ? period : 0) - (index > highest ? period : 0);
    return {image - lowest, place - double(index)};
  }
  bool operator==(const SheetAxis&) const = default;

  // A position becomes a place, which is never negative. Its whole part is the field's index of the
  // first value covered, plus a constant.
  double origin = 0, scale = 0, shift = 0;
  double least = 0, most = 0;  ///< of all places
  int lowest = 0, highest = 0; ///< of the whole parts that the block's particles can have
  int period = 0;
  int start = 0;            ///< the field's index of the sheet's first value
  int size = 1, stride = 0; ///< in values
};

/// x runs fastest.
using Sheet = std::array<SheetAxis, 3>;

/// Those of all blocks, for one shape and the fields of one grid and centring.
class Sheets {
public:
  /// Throws unless the particles' domain fits the field.
  Sheets(const Engine& engine, const FieldState& field, Shape shape, std::source_location site);

  HPCWEAVE_PARALLEL_SAFE Sheet of(const Block& block) const;
  /// The field's indices that the block's sheet has.
  Box box_of(const Block& block) const;
  /// That of the array which holds any of them.
  Address shape() const { return shape_; }
  /// For each layer of blocks.
  std::span<const SheetAxis> along(int axis) const { return axes_[axis]; }

  bool operator==(const Sheets&) const = default;

private:
  const Cuts* cuts_; ///< of the particles
  std::array<std::vector<SheetAxis>, 3> axes_;
  Address shape_;
};

/// Where a batch of particles is on a sheet. Finding that vectorises, while what follows cannot.
template <Shape S, int D> struct alignas(hpcweave::detail::cache_line) Feet {
  static constexpr Slot most = particle::detail::ParticleLoop::batch_size;

  HPCWEAVE_PART_OF_SWEEP void find(const Sheet sheet, const Vec<D>* positions, Slot count) {
    for (Index i = 0; i < count; ++i) {
      int offset = 0;
#pragma GCC unroll 3
      for (int axis = 0; axis < D; ++axis) {
        const Foot foot = sheet[axis].foot(positions[i][axis]);
        offset += axis == 0 ? foot.first : foot.first * sheet[axis].stride;
        weights[axis][0][i] = weight<S>(0, foot.fraction);
        if constexpr (width_of(S) > 1) weights[axis][1][i] = weight<S>(1, foot.fraction);
        if constexpr (width_of(S) > 2) weights[axis][2][i] = weight<S>(2, foot.fraction);
      }
      offsets[i] = offset;
    }
  }

  std::array<int, most> offsets; ///< of the first value that each covers
  std::array<std::array<std::array<double, most>, width_of(S)>, D> weights;
};

} // namespace hpcweave::coupling::detail
