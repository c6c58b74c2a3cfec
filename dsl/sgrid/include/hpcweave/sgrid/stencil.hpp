/// What a kernel gets for a field that it reads.
#pragma once

#include <hpcweave/dsl/components.hpp>
#include <hpcweave/sgrid/detail/unwritten.hpp>

namespace hpcweave::sgrid {
namespace detail {

using dsl::Piece, dsl::Reach;

[[noreturn]] HPCWEAVE_PARALLEL_SAFE void refuse_axis(const Piece& piece, std::size_t port,
                                                     int axis);

/// The reads of one field that a survey has seen, in numbers whose bounds an optimiser can follow.
struct Sighting {
  HPCWEAVE_PART_OF_SWEEP void add(Index dx, Index dy, Index dz) {
    left = dx < left ? dx : left;
    right = dx > right ? dx : right;
    bottom = dy < bottom ? dy : bottom;
    top = dy > top ? dy : top;
    back = dz < back ? dz : back;
    front = dz > front ? dz : front;
    is_diagonal |= ((dx != 0) & (dy != 0)) | (((dx | dy) != 0) & (dz != 0));
    digest = mix(mix(mix(digest, dx), dy), dz);
  }
  static std::uint64_t mix(std::uint64_t digest, Index value) {
    return (digest ^ value) * 1'000'003 + 1;
  }

  Index left = 0, right = 0, bottom = 0, top = 0, back = 0, front = 0; ///< the furthest offsets
  bool is_diagonal = false;
  std::uint64_t digest = 0; ///< of all offsets, in order
};

/// See Stencil::blend. Clang gathers well, and also compiles for devices, where each load counts.
#ifdef __clang__
template <class T> inline constexpr bool is_blended = false;
#else
template <class T>
inline constexpr bool is_blended =
    std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8) && !is_marked<T>;
#endif
constexpr bool is_close(Index offset) { return std::uint64_t(offset + 3) <= 6; }

template <class T, int D> struct Read;

} // namespace detail

/// A field's values as they were before the kernel, seen from one cell: `u(1, 0)` is the next cell
/// along x. Offsets may be any size and may depend on data; constant ones up to 8 are the fastest.
template <class T, int D> class Stencil {
public:
  template <std::integral... Offsets>
  HPCWEAVE_PART_OF_SWEEP HPCWEAVE_PARALLEL_SAFE T operator()(Offsets... offsets) const {
    static_assert(sizeof...(offsets) == D, "a stencil takes one offset for each axis of its grid");
    return read(Index(offsets)...);
  }
  /// The value `offset` cells along `axis`.
  HPCWEAVE_PART_OF_SWEEP HPCWEAVE_PARALLEL_SAFE T along(int axis, Index offset) const {
    // A survey that cannot rule this out finds no bound, and then reads are checked.
    // Branches would also keep it from seeing that all cells read alike.
    const bool is_lacking = unsigned(axis) >= unsigned(D);
    if (is_watched_) [[unlikely]] {
      if (sighting_)
        sighting_->add(-dsl::widest_ring * is_lacking, dsl::widest_ring * is_lacking, 0);
      else if (is_lacking)
        detail::refuse_axis(*piece_, port_, axis);
    }
    const auto on = [&](int each) { return each < D ? offset & -Index(axis == each) : 0; };
    return read(on(0), on(1), on(2));
  }
  /// The cell's own value, so a kernel may declare its parameter as a plain `T`.
  HPCWEAVE_PARALLEL_SAFE operator T() const { return checked(at_byte(0), {}); }

private:
  friend struct detail::Read<T, D>;
  Stencil() = default;

  // In a covered sweep the optimiser knows that nothing is watched, so only the last line is left.
  // A helper that it does not inline pays one test for each read.
  HPCWEAVE_PART_OF_SWEEP HPCWEAVE_SELF_CONTAINED T read(Index dx, Index dy = 0,
                                                        Index dz = 0) const {
    if (is_watched_) [[unlikely]] {
      if (sighting_) {
        sighting_->add(dx, dy, dz);
      } else if (const dsl::Reach reach = dsl::reach_of(dx, dy, dz); (reach & missing_) != 0) {
        *touched_ |= reach;
        T value = at_byte(0);
        piece_->read_beyond(port_, address_, {dx, dy, dz}, &value);
        return checked(value, {dx, dy, dz});
      }
    } else if constexpr (detail::is_blended<T>) {
      // Were these const, the front end would answer, and not the optimiser.
      bool x = !__builtin_constant_p(dx), y = !__builtin_constant_p(dy),
           z = !__builtin_constant_p(dz);
      const bool is_close = detail::is_close(dx) && detail::is_close(dy) && detail::is_close(dz);
      if (x + y + z == 1 && __builtin_constant_p(is_close) && is_close)
        return blend(bytes_to(x ? 0 : dx, y ? 0 : dy, z ? 0 : dz),
                     x   ? 0
                     : y ? 1
                         : 2,
                     x   ? dx
                     : y ? dy
                         : dz);
    }
    return checked(at_byte(bytes_to(dx, dy, dz)), {dx, dy, dz});
  }
  /// For an offset that a condition chooses, as in upwinding: loads each value that it may choose,
  /// and keeps one. A vector loop does that several times faster than it gathers.
  HPCWEAVE_SELF_CONTAINED T blend(Index first, int axis, Index chosen) const {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    const Index stride = bytes_to(axis == 0, axis == 1, axis == 2);
    const auto if_chosen = [&](Index offset) {
      // What the port lacks is never chosen, and need not be mapped.
      const Index held = offset * Index((dsl::axis_reach(axis, offset) & missing_) == 0);
      return std::bit_cast<Bits>(at_byte(first + held * stride)) & -Bits(chosen == offset);
    };
    return std::bit_cast<T>(if_chosen(-3) | if_chosen(-2) | if_chosen(-1) | if_chosen(0) |
                            if_chosen(1) | if_chosen(2) | if_chosen(3));
  }
  HPCWEAVE_SELF_CONTAINED Index bytes_to(Index dx, Index dy, Index dz) const {
    return dx * dsl::Components<T>::step + dy * row_ + dz * plane_;
  }
  HPCWEAVE_SELF_CONTAINED T at_byte(Index offset) const {
    return dsl::Components<T>::load(centre_ + offset, word_stride_);
  }
  HPCWEAVE_SELF_CONTAINED T checked(T value, Address offset) const {
    if (detail::is_unwritten(value) && !piece_->is_trial)
      detail::refuse_unwritten(*piece_, port_, address_, offset);
    return value;
  }

  const std::byte* centre_ = nullptr;
  Index row_ = 0, plane_ = 0, word_stride_ = 0;
  bool is_watched_ = false;
  dsl::Reach missing_ = 0; ///< reads with any of these bits are searched for, and add to `touched_`
  dsl::Reach* touched_ = nullptr;
  detail::Sighting* sighting_ = nullptr; ///< only in a survey
  const dsl::Piece* piece_ = nullptr;
  std::size_t port_ = 0;
  Address address_;
};

} // namespace hpcweave::sgrid
