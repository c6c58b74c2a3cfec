/// What a kernel gets for a field that it reads.
#pragma once

#include <hpcweave/sgrid/detail/unwritten.hpp>

namespace hpcweave::sgrid {
namespace detail {

using dsl::Piece, dsl::Reach;

[[noreturn]] HPCWEAVE_PARALLEL_SAFE void refuse_axis(const Piece& piece, std::size_t port,
                                                     int axis);

/// A bit that no Reach has. A survey watches it, to see the reads of the cell itself too.
inline constexpr Reach any_read = dsl::far_reach << 1;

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
    if (touched_ && (axis < 0 || axis >= D)) [[unlikely]] {
      if (!digest_) detail::refuse_axis(*piece_, port_, axis);
      *touched_ |= dsl::ring_bits;
    }
    return read(axis == 0 ? offset : 0, D > 1 && axis == 1 ? offset : 0,
                D > 2 && axis == 2 ? offset : 0);
  }
  /// The cell's own value, so a kernel may declare its parameter as a plain `T`.
  HPCWEAVE_PARALLEL_SAFE operator T() const { return checked(at_byte(0), {}); }

private:
  friend struct detail::Read<T, D>;
  Stencil() = default;

  // In a covered sweep the optimiser knows that nothing is `watched_`, so only the last line is
  // left. A helper that it does not inline pays one test for each read.
  HPCWEAVE_SELF_CONTAINED T read(Index dx, Index dy = 0, Index dz = 0) const {
    const dsl::Reach reach = dsl::reach_of(dx, dy, dz);
    if (((reach | detail::any_read) & watched_) != 0) [[unlikely]] {
      *touched_ |= reach;
      if (!digest_) {
        T value = at_byte(0);
        piece_->read_beyond(port_, address_, {dx, dy, dz}, &value);
        return checked(value, {dx, dy, dz});
      }
      *digest_ = mix(mix(mix(mix(*digest_, Index(port_)), dx), dy), dz);
    }
    return checked(at_byte(dx * Index(sizeof(T)) + dy * row_ + dz * plane_), {dx, dy, dz});
  }
  static std::uint64_t mix(std::uint64_t digest, Index value) {
    return (digest ^ value) * 1'000'003 + 1;
  }
  HPCWEAVE_SELF_CONTAINED T at_byte(Index offset) const {
    return *reinterpret_cast<const T*>(centre_ + offset);
  }
  HPCWEAVE_SELF_CONTAINED T checked(T value, Address offset) const {
    if (detail::is_unwritten(value) && !piece_->is_trial)
      detail::refuse_unwritten(*piece_, port_, address_, offset);
    return value;
  }

  const std::byte* centre_ = nullptr;
  Index row_ = 0, plane_ = 0;
  dsl::Reach watched_ = 0; ///< reads with any of these bits add to `touched_`
  dsl::Reach* touched_ = nullptr;
  std::uint64_t* digest_ = nullptr; ///< only in a survey
  const dsl::Piece* piece_ = nullptr;
  std::size_t port_ = 0;
  Address address_;
};

} // namespace hpcweave::sgrid
