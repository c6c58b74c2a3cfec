/// The arguments that only a sweep along lines has; see arguments.hpp.
#pragma once

#include <hpcweave/sgrid/detail/single.hpp>

namespace hpcweave::sgrid::detail {

/// Which way a sweep goes.
struct Course {
  /// The offset of the cell that comes so much earlier.
  Address behind(Index distance) const {
    Address offset;
    offset[axis] = is_backwards ? distance : -distance;
    return offset;
  }

  int axis;
  bool is_backwards;
};

/// It reads where the sweep writes, which is in place.
template <class T> struct Previous : Argument {
  static constexpr std::size_t access_count = 1;
  using Parameter = const T&;

  struct Walker : Cursor {
    Window in;
    const Piece* piece;
    std::size_t port;
    Address behind;

    ValueSlot<T> slot(Address at) const {
      const T value = dsl::Components<T>::load(
          in.at({0, at.y, at.z}) + at.x * dsl::Components<T>::step, in.word_stride);
      if (is_unwritten(value) && !piece->is_trial)
        refuse_unwritten(*piece, port, piece->box.lo + at, behind);
      return {value};
    }
  };

  Previous(FieldState& field, Address behind) : field(&field), behind(behind) {}
  void declare(Declaration& kernel) const {
    dsl::Access access = dsl::reads(*field);
    access.behind = behind;
    kernel.add(access);
  }
  std::uint64_t digest() const { return digest_of(behind); }
  Walker open(Piece& piece, std::size_t port) const {
    return {{}, piece.ports[port].in.from(behind), &piece, port, behind};
  }

  FieldState* field;
  Address behind;
};

template <class A> inline constexpr bool is_previous = false;
template <class T> inline constexpr bool is_previous<Previous<T>> = true;

struct LineIndex : Argument {
  using Parameter = const Index&;

  struct Walker : Cursor {
    int axis;
    Index first;

    ValueSlot<Index> slot(Address at) const { return slot_on_line(std::as_const(at)[axis]); }
    /// For a loop that knows the place, which is then plainly the same in all its lanes.
    ValueSlot<Index> slot_on_line(Index place) const { return {first + place}; }
  };

  explicit LineIndex(int axis) : axis(axis) {}
  Walker open(const Piece& piece, std::size_t /*port*/) const {
    return {{}, axis, piece.box.lo[axis]};
  }

  int axis;
};

} // namespace hpcweave::sgrid::detail

namespace hpcweave::dsl {

template <class T>
struct Single<sgrid::detail::Previous<T>> : sgrid::detail::SingleSlot<sgrid::detail::Previous<T>> {
  using Single::SingleSlot::SingleSlot;
};
template <>
struct Single<sgrid::detail::LineIndex> : sgrid::detail::SingleSlot<sgrid::detail::LineIndex> {
  using SingleSlot::SingleSlot;
};

} // namespace hpcweave::dsl
