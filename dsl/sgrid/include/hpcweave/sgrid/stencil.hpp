/// What a kernel gets for a field that it reads.
#pragma once

#include <hpcweave/sgrid/detail/call.hpp>
#include <hpcweave/sgrid/detail/unwritten.hpp>

namespace hpcweave::sgrid {
namespace detail {

/// Leaves `value` alone if it is not to be had yet. `is_misled` says that the cell has had such a
/// stand-in from the ring.
HPCWEAVE_PARALLEL_SAFE void read_far(const Tile& tile, std::size_t port, Address cell,
                                     Address offset, bool is_misled, void* value);

template <class T, int D> class StencilSlot;

} // namespace detail

/// A field's values as they were before the kernel, seen from one cell: `u(1, 0)` is the next cell
/// along x. Offsets may be any size and may depend on data; constant ones up to 8 are the fastest.
template <class T, int D> class Stencil {
public:
  template <std::integral... Offsets>
  HPCWEAVE_PARALLEL_SAFE T operator()(Offsets... offsets) const {
    static_assert(sizeof...(offsets) == D, "a stencil takes one offset for each axis of its grid");
    return read(Index(offsets)...);
  }
  /// The value `offset` cells along `axis`.
  HPCWEAVE_PARALLEL_SAFE T along(int axis, Index offset) const {
    return read(axis == 0 ? offset : 0, axis == 1 ? offset : 0, axis == 2 ? offset : 0);
  }
  /// The cell's own value, so a kernel may declare its parameter as a plain `T`.
  HPCWEAVE_PARALLEL_SAFE operator T() const { return checked(at_byte(0), {}); }

private:
  friend class detail::StencilSlot<T, D>;
  Stencil() = default;

  // With constant offsets the test folds away, and the rest is the same for every cell of a row.
  HPCWEAVE_SELF_CONTAINED T read(Index dx, Index dy = 0, Index dz = 0) const {
    if (!detail::is_near(dx) || !detail::is_near(dy) || !detail::is_near(dz)) {
      *touched_ |= detail::far_reach;
      T value = at_byte(0);
      detail::read_far(*tile_, port_, address_, {dx, dy, dz},
                       (*touched_ & ~valid_ & detail::ring_bits) != 0, &value);
      return checked(value, {dx, dy, dz});
    }
    const detail::Reach reach = detail::reach_of(dx, dy, dz);
    *touched_ |= reach;
    const Index offset = dx * Index(sizeof(T)) + dy * row_ + dz * plane_;
    return checked(at_byte(offset & -Index((reach & ~valid_) == 0)), {dx, dy, dz});
  }
  HPCWEAVE_SELF_CONTAINED T at_byte(Index offset) const {
    return *reinterpret_cast<const T*>(centre_ + offset);
  }
  HPCWEAVE_SELF_CONTAINED T checked(T value, Address offset) const {
    if (detail::is_unwritten(value) && !tile_->is_trial)
      detail::refuse_unwritten(*tile_->ports[port_].store, address_, offset);
    return value;
  }

  const std::byte* centre_ = nullptr;
  Index row_ = 0, plane_ = 0;
  detail::Reach valid_ = 0;
  detail::Reach* touched_ = nullptr;
  const detail::Tile* tile_ = nullptr;
  std::size_t port_ = 0;
  Address address_;
};

} // namespace hpcweave::sgrid
